// Where the scene is seen from: as the program says, until the user takes over.
"use strict";

/**
 * @param {Frame} frame
 * @param {number} body
 */
function poseOf(frame, body) {
  const at = NUMBERS_IN_POSE * (body - 1);
  const matrix = new THREE.Matrix4();
  return body === 0
    ? matrix
    : matrix.compose(
        vectorAt(frame.poses, at),
        quaternionAt(frame.poses, at + 3),
        new THREE.Vector3(1, 1, 1),
      );
}

/**
 * The box in Ground that the motion fills. Scenery counts only if it does not dwarf that.
 * @param {Recording} recording
 */
function boundsOfMotion(recording) {
  const motion = new THREE.Box3();
  const include = (/** @type {THREE.Box3} */ box) => {
    if (Number.isFinite(box.min.length() + box.max.length())) motion.union(box);
  };
  /** @type {THREE.Box3[]} */
  const scenery = [];
  const { cast, fixed, moving } = recording.frames[0];
  const cost =
    cast.bodies.length +
    cast.corners.length / 100 +
    (fixed.numbers.length + moving.numbers.length) / NUMBERS_IN_SHAPE;
  for (const frame of recording.sample(Math.min(200, Math.ceil(20000 / cost)))) {
    const poses = frame.cast.bodies.map((_, body) => poseOf(frame, body));
    frame.cast.bodies.forEach(({ outboard, massCenter }, body) => {
      const points = [new THREE.Vector3(), outboard, massCenter].map(point =>
        point.clone().applyMatrix4(poses[body]),
      );
      if (body > 0) include(new THREE.Box3().setFromPoints(points));
    });
    include(boundsOfSurfaces(frame));
    for (const shape of [...readShapes(frame.fixed), ...readShapes(frame.moving)]) {
      if (shape.isScreenText) continue;
      const placement = new THREE.Matrix4().compose(shape.position, shape.rotation, shape.scale);
      const box = boundsOfShape(shape).applyMatrix4(placement.premultiply(poses[shape.body]));
      if (shape.body > 0) include(box);
      else scenery.push(box);
    }
  }
  const diameterOf = (/** @type {THREE.Box3} */ box) => box.getSize(new THREE.Vector3()).length();
  const largest = diameterOf(motion) > 0 ? 1.5 * diameterOf(motion) : Infinity;
  scenery.filter(box => diameterOf(box) <= largest).forEach(include);
  if (motion.isEmpty()) motion.expandByPoint(new THREE.Vector3());
  return diameterOf(motion) > 0 ? motion : motion.expandByScalar(0.5);
}

/**
 * About how far a camera that the program has aimed sees to each side of its target.
 * @param {Float32Array} given
 */
function radiusOfView(given) {
  return (given.length > 0 && 0.5 * vectorAt(given, 0).distanceTo(vectorAt(given, 6))) || Infinity;
}

class CameraRig {
  camera = new THREE.PerspectiveCamera();
  /** In the axes of the view, where y is up. */
  #bounds = new THREE.Box3();
  #isUsers = false;
  /** @type {THREE.Vector3 | null} */
  #lastAim = null;

  /**
   * @param {HTMLElement} element
   * @param {() => void} onChange
   */
  constructor(element, onChange) {
    this.controls = new THREE.OrbitControls(this.camera, element);
    this.controls.screenSpacePanning = true;
    this.controls.enableKeys = false;
    this.controls.addEventListener("change", onChange);
    this.controls.addEventListener("start", () => {
      this.#isUsers = true;
    });
  }

  /** @param {THREE.Box3} bounds */
  setScene(bounds) {
    this.#bounds = bounds;
  }

  /**
   * How far from the centre of the scene all its corners are in view.
   * @param {THREE.Vector3} forward
   */
  #distanceToFit(forward) {
    const { min, max } = this.#bounds;
    const center = this.#bounds.getCenter(new THREE.Vector3());
    const toView = new THREE.Matrix4().lookAt(new THREE.Vector3(), forward, Y_AXIS).transpose();
    const slope = 0.88 * Math.tan((this.camera.fov * Math.PI) / 360);
    return Math.max(
      ...[min.x, max.x].flatMap(x =>
        [min.y, max.y].flatMap(y =>
          [min.z, max.z].map(z => {
            const corner = new THREE.Vector3(x, y, z).sub(center).applyMatrix4(toView);
            return (
              corner.z +
              Math.max(Math.abs(corner.x) / this.camera.aspect, Math.abs(corner.y)) / slope
            );
          }),
        ),
      ),
    );
  }

  handBack() {
    this.#isUsers = false;
  }

  /**
   * Once the user has moved it, it keeps their angle and distance, and only travels with the program's.
   * @param {Float32Array} given The program's eye, forward and target, or nothing.
   * @param {THREE.Quaternion} turn From Ground to the axes of the view.
   */
  follow(given, turn) {
    const [eye, forward, target] = [0, 3, 6].map(at => {
      const vector = vectorAt(given, at);
      return given.length > 0 && Number.isFinite(vector.length())
        ? vector.applyQuaternion(turn)
        : null;
    });
    const { camera, controls } = this;
    const { center, radius } = this.#bounds.getBoundingSphere(new THREE.Sphere());
    const aim = target ?? eye;
    if (!this.#isUsers) {
      const direction = (forward ?? new THREE.Vector3(-0.3, -0.28, -1)).normalize();
      const distance = eye
        ? Math.max(eye.distanceTo(center), radius / 10)
        : Math.max(this.#distanceToFit(direction), radius);
      controls.target.copy(target ?? eye?.clone().addScaledVector(direction, distance) ?? center);
      camera.position.copy(eye ?? controls.target.clone().addScaledVector(direction, -distance));
    } else if (aim && this.#lastAim) {
      const travel = aim.clone().sub(this.#lastAim);
      camera.position.add(travel);
      controls.target.add(travel);
    }
    this.#lastAim = aim;
    camera.lookAt(controls.target);

    const distance = Math.max(camera.position.distanceTo(controls.target), 1e-6 * radius);
    camera.near = distance / 200;
    camera.far = 50 * (distance + radius);
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }
}
