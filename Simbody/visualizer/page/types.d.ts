// What detail/Page.cpp sends, and what recording.js makes of it.

type Triple = [number, number, number];

interface SliderData {
  title: string;
  id: number;
  min: number;
  max: number;
  value: number;
}
interface MenuData {
  title: string;
  id: number;
  items: [string, number][];
}

interface Settings {
  title: string;
  up: Triple;
  showsGround: boolean;
  groundHeight: number;
  background: Triple;
  fieldOfView: number;
  realTimeScale: number;
  sliders: SliderData[];
  menus: MenuData[];
}

interface Cast {
  id: number;
  bodies: {
    name: string;
    parent: number;
    inboard: THREE.Vector3;
    outboard: THREE.Vector3;
    massCenter: THREE.Vector3;
  }[];
  /** Of the triangles of deforming surfaces. */
  corners: Uint32Array;
  series: [chart: string, name: string][];
  showsSkeleton: boolean;
}

/** The strings that stand for numbers are in Base64. */
interface Excerpt {
  isLive: boolean;
  isWhole: boolean;
  cursor: Record<string, number>;
  settings: Settings;
  casts: {
    id: number;
    names: string[];
    skeleton: string;
    corners: string;
    showsSkeleton: boolean;
    charts: string[];
    series: string[];
  }[];
  layers: { id: number; numbers: string; texts: string[]; meshes: number[] }[];
  meshes: { id: number; vertices: string; corners: string }[];
  doubles: string;
  floats: string;
  marks: string;
  labels: string[];
  notes: string[];
  failure: string;
  hasEnded: boolean;
  reportedCount: number;
  keptCount: number;
  stride: number;
  eventCount: number;
  sizeLimit: number;
}

interface Triangles {
  vertices: Float32Array;
  corners: Uint32Array;
}
interface Layer {
  numbers: Float32Array;
  texts: string[];
  meshes: Triangles[];
}

interface Shape {
  kind: string;
  body: number;
  representation: number;
  isScreenText: boolean;
  facesCamera: boolean;
  opacity: number;
  thickness: number;
  position: THREE.Vector3;
  rotation: THREE.Quaternion;
  scale: THREE.Vector3;
  color: THREE.Color | null;
  size: THREE.Vector3;
  point1: THREE.Vector3;
  point2: THREE.Vector3;
  text: string;
  mesh: Triangles | null;
}

interface Frame {
  serial: number;
  time: number;
  /** The time, but never falling or standing still. Playing follows it. */
  clock: number;
  /** The index of the frame at which the time last went back, or the cast changed. */
  runStart: number;
  cast: Cast;
  fixed: Layer;
  moving: Layer;
  values: Float64Array;
  poses: Float32Array;
  contacts: Float32Array;
  vertices: Float32Array;
  camera: Float32Array;
}

/** Its place is among the frames, and need not be a whole number. */
interface Mark {
  time: number;
  serial: number;
  label: string;
  place: number;
}

declare const Dygraph: typeof import("dygraphs").default;
