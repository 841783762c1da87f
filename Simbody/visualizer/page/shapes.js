// Decorations as objects of three.js.
"use strict";

// DecorativeGeometry::Representation.
const DRAW_POINTS = 1;
const DRAW_WIREFRAME = 2;

const Y_AXIS = new THREE.Vector3(0, 1, 0);

// Each reaches from -1 to 1.
const UNIT = {
  sphere: new THREE.SphereBufferGeometry(1, 32, 20),
  coarseSphere: new THREE.SphereBufferGeometry(1, 14, 8),
  brick: new THREE.BoxBufferGeometry(2, 2, 2),
  cylinder: new THREE.CylinderBufferGeometry(1, 1, 2, 36),
  rod: new THREE.CylinderBufferGeometry(1, 1, 2, 10),
  cone: new THREE.ConeBufferGeometry(1, 2, 28),
};

/** @type {WeakMap<Triangles, THREE.BufferGeometry>} */
const geometryOfMesh = new WeakMap();

/** @param {Triangles} mesh */
function meshGeometry(mesh) {
  let geometry = geometryOfMesh.get(mesh);
  if (!geometry) {
    const indexed = new THREE.BufferGeometry();
    indexed.setAttribute("position", new THREE.BufferAttribute(mesh.vertices, 3));
    indexed.setIndex(new THREE.BufferAttribute(mesh.corners, 1));
    geometry = indexed.toNonIndexed(); // So that each face has its own normal.
    geometry.computeVertexNormals();
    geometry.computeBoundingBox();
    geometryOfMesh.set(mesh, geometry);
  }
  return geometry;
}

/**
 * Lays an object of unit size along a segment.
 * @param {THREE.Object3D} object
 * @param {THREE.Vector3} from
 * @param {THREE.Vector3} to
 * @param {number} radius
 */
function stretch(object, from, to, radius) {
  const along = to.clone().sub(from);
  const length = along.length();
  object.visible = length > 0 && radius > 0;
  if (!object.visible) return;
  object.position.copy(from).addScaledVector(along, 0.5);
  object.quaternion.setFromUnitVectors(Y_AXIS, along.divideScalar(length));
  object.scale.set(radius, length / 2, radius);
}

/**
 * The box that a shape fills, in its own frame and before it is scaled.
 * @param {Shape} shape
 */
function boundsOfShape({ kind, size, point1, point2, mesh }) {
  const box = new THREE.Box3();
  if (mesh) return box.copy(meshGeometry(mesh).boundingBox);
  if (kind === "line" || kind === "arrow") return box.setFromPoints([point1, point2]);
  if (kind === "cone")
    return box
      .setFromPoints([point1, point1.clone().addScaledVector(point2, size.y)])
      .expandByScalar(size.x);
  if (kind === "cylinder")
    return box.setFromPoints([point1]).expandByVector(new THREE.Vector3(size.x, size.y, size.x));
  return box
    .setFromPoints([point1])
    .expandByVector(
      kind === "torus" ? new THREE.Vector3(1, 1, 0).multiplyScalar(size.x + size.y) : size,
    );
}

/** Some solids of one colour. It keeps its objects from frame to frame, while they suit. */
class Solids {
  group = new THREE.Group();
  material = new THREE.MeshPhongMaterial({
    shininess: 35,
    specular: 0x181818,
    side: THREE.DoubleSide,
  });
  /** @type {THREE.BufferGeometry[]} */
  #owned = [];
  #used = 0;
  #representation = 0;

  /** Starts a new picture. */
  begin(representation = 0) {
    if (representation !== this.#representation) this.group.remove(...this.group.children);
    this.#representation = representation;
    this.#used = 0;
    for (const child of this.group.children) child.visible = false;
    for (const geometry of this.#owned.splice(0)) geometry.dispose();
    this.material.wireframe = representation === DRAW_WIREFRAME;
  }

  /** @param {THREE.BufferGeometry} geometry */
  add(geometry) {
    if (this.#used === this.group.children.length) {
      this.group.add(
        this.#representation === DRAW_POINTS
          ? new THREE.Points(
              geometry,
              new THREE.PointsMaterial({ size: 3, sizeAttenuation: false }),
            )
          : new THREE.Mesh(geometry, this.material),
      );
    }
    const object = /** @type {THREE.Mesh} */ (this.group.children[this.#used++]);
    /** @type {THREE.MeshPhongMaterial} */ (object.material).color = this.material.color;
    // A mesh that has left the picture gives its memory back. It is sent again if it returns.
    if (object.geometry !== geometry && !Object.values(UNIT).some(unit => unit === object.geometry))
      object.geometry.dispose();
    object.geometry = geometry;
    object.visible = true;
    object.position.setScalar(0);
    object.quaternion.set(0, 0, 0, 1);
    object.scale.setScalar(1);
    return object;
  }

  /**
   * @param {THREE.BufferGeometry} geometry
   * @param {THREE.Vector3} center
   * @param {THREE.Vector3} halfSize
   */
  addScaled(geometry, center, halfSize) {
    const object = this.add(geometry);
    object.position.copy(center);
    object.scale.copy(halfSize).addScalar(1e-9); // A flat one must still have an inverse.
  }

  /**
   * @param {THREE.Vector3} center
   * @param {number} radius
   */
  addBall(center, radius) {
    this.addScaled(UNIT.sphere, center, new THREE.Vector3().setScalar(radius));
  }

  /**
   * @param {THREE.Vector3} from
   * @param {THREE.Vector3} to
   * @param {number} radius
   */
  addRod(from, to, radius) {
    stretch(this.add(UNIT.rod), from, to, radius);
  }

  /**
   * @param {THREE.Vector3} from
   * @param {THREE.Vector3} to
   * @param {number} radius
   * @param {number} tipLength
   */
  addArrow(from, to, radius, tipLength) {
    const length = from.distanceTo(to);
    const tip = Math.min(tipLength, length / 2);
    const neck = to.clone().lerp(from, length > 0 ? tip / length : 0);
    this.addRod(from, neck, radius);
    stretch(this.add(UNIT.cone), neck, to, Math.max(2 * radius, tip / 3));
  }

  /**
   * @param {number} radius
   * @param {number} tubeRadius
   */
  addRing(radius, tubeRadius) {
    const geometry = new THREE.TorusBufferGeometry(radius, tubeRadius, 14, 56);
    this.#owned.push(geometry);
    this.add(geometry);
  }

  dispose() {
    this.begin();
    this.material.dispose();
    this.group.parent?.remove(this.group);
  }
}

/**
 * @param {Solids} solids
 * @param {Shape} shape
 * @param {number} hairline The radius of a line of thickness 1.
 */
function drawShape(solids, shape, hairline) {
  const { kind, size, point1, point2, scale } = shape;
  const origin = new THREE.Vector3();
  const line = (hairline * shape.thickness * 3) / (scale.x + scale.y + scale.z);
  const isThin = ["point", "line", "circle", "arrow", "frame"].includes(kind);
  solids.begin(isThin ? 0 : shape.representation);
  solids.group.position.copy(shape.position);
  solids.group.quaternion.copy(shape.rotation);
  solids.group.scale.copy(scale);
  const { material } = solids;
  material.color.set(shape.color ?? new THREE.Color(isThin ? "#3a4654" : colorOfBody(shape.body)));
  material.opacity = shape.opacity;
  material.transparent = shape.opacity < 1;
  material.depthWrite = !material.transparent;

  switch (kind) {
    case "point":
      return solids.addBall(point1, 3 * line);
    case "line":
      return solids.addRod(point1, point2, line);
    case "circle":
      return solids.addRing(size.x, line);
    case "sphere":
    case "ellipsoid":
      return solids.addScaled(material.wireframe ? UNIT.coarseSphere : UNIT.sphere, origin, size);
    case "brick":
      return solids.addScaled(UNIT.brick, origin, size);
    case "cylinder":
      return solids.addScaled(UNIT.cylinder, origin, new THREE.Vector3(size.x, size.y, size.x));
    case "cone":
      return stretch(
        solids.add(UNIT.cone),
        point1.clone().addScaledVector(point2, size.y),
        point1,
        size.x,
      );
    case "torus":
      return solids.addRing(size.x, size.y);
    case "arrow":
      return solids.addArrow(point1, point2, line, size.x);
    case "frame":
      for (const axis of [0, 1, 2])
        solids.addArrow(
          origin,
          origin.clone().setComponent(axis, size.x),
          line,
          size.x / (6 + 3 * axis),
        );
      return;
    default:
      if (shape.mesh) solids.add(meshGeometry(shape.mesh));
  }
}

/** @param {number} body */
function colorOfBody(body) {
  return body === 0 ? "#9aa4af" : PALETTE[(body - 1) % PALETTE.length];
}

/** The objects of one layer, on their bodies. */
class LayerView {
  /** @type {Layer | null} */
  #layer = null;
  /** @type {{shape: Shape, solids: Solids}[]} */
  items = [];

  /**
   * @param {Layer} layer
   * @param {THREE.Group[]} bodies
   * @param {number} hairline
   */
  show(layer, bodies, hairline) {
    if (layer === this.#layer) return;
    this.#layer = layer;
    const old = this.items;
    this.items = readShapes(layer).map((shape, i) => {
      const solids = old[i]?.solids ?? new Solids();
      drawShape(solids, shape, hairline);
      if (solids.group.parent !== bodies[shape.body]) bodies[shape.body].add(solids.group);
      return { shape, solids };
    });
    for (const { solids } of old.slice(this.items.length)) solids.dispose();
  }

  /** Has the next show() draw everything again. */
  forget() {
    this.#layer = null;
  }
}
