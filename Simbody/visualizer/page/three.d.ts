// The scripts of three.js add these to its global.
import { OrbitControls as Controls } from "three/examples/jsm/controls/OrbitControls";
import { SVGRenderer as Renderer } from "three/examples/jsm/renderers/SVGRenderer";

declare module "three" {
  export class OrbitControls extends Controls {}
  export class SVGRenderer extends Renderer {}
}
