// The picture of one frame: bodies, decorations, text and contacts.
"use strict";

/** Past this many bodies, only those without decorations get a skeleton. */
const MOST_FULL_SKELETONS = 200;

/** Without WebGL, as on some remote desktops, it draws with SVG. */
function makeRenderer() {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl", { antialias: true, preserveDrawingBuffer: true });
  if (!context) return new THREE.SVGRenderer();
  const renderer = new THREE.WebGLRenderer({ canvas, context });
  renderer.setPixelRatio(devicePixelRatio);
  return renderer;
}

const SKY = new THREE.Color("#f4f6f9");

/** Unit squares that fade into the sky. They lie behind everything, since bodies may hang below. */
function makeGrid() {
  const reach = 14;
  const positions = [];
  const colors = [];
  for (let i = -reach; i <= reach; ++i) {
    for (let j = -reach; j < reach; ++j) {
      for (const [x, z] of [
        [i, j],
        [i, j + 1],
        [j, i],
        [j + 1, i],
      ]) {
        positions.push(x, 0, z);
        colors.push(
          ...new THREE.Color("#b4bec9").lerp(SKY, Math.min(Math.hypot(x, z) / reach, 1)).toArray(),
        );
      }
    }
  }
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.Float32BufferAttribute(positions, 3));
  geometry.setAttribute("color", new THREE.Float32BufferAttribute(colors, 3));
  const material = new THREE.LineBasicMaterial({
    vertexColors: THREE.VertexColors,
    depthWrite: false,
  });
  return Object.assign(new THREE.LineSegments(geometry, material), { renderOrder: -1 });
}

class Stage {
  #view = byId("view");
  #renderer = makeRenderer();
  #scene = new THREE.Scene();
  /** Ground, turned so that the System's up is the screen's. */
  #world = new THREE.Group();
  #light = new THREE.DirectionalLight(0xffffff, 0.6);
  #grid = makeGrid();
  #layers = [new LayerView(), new LayerView()];
  #contacts = new Solids();
  #surfaces = new SurfaceView();
  #rig = new CameraRig(this.#view, () => this.#requestDrawing());
  /** @type {THREE.Group[]} */
  #bodies = [];
  /** @type {Solids[]} */
  #skeletons = [];
  /** @type {Cast | null} */
  #cast = null;
  /** @type {Frame | null} */
  #frame = null;
  #bounds = new THREE.Box3();
  #radius = 1;
  #showsGround = true;
  #typicalForce = 1;
  #picked = -1;
  #isDrawingDue = false;

  constructor() {
    this.#view.append(this.#renderer.domElement);
    this.#scene.add(
      this.#world,
      this.#grid,
      this.#light,
      this.#light.target,
      new THREE.AmbientLight(0xffffff, 0.55),
    );
    this.#world.add(this.#contacts.group, this.#surfaces.mesh);
    // Contacts lie between bodies, which would hide them.
    Object.assign(this.#contacts.material, { depthTest: false, transparent: true });
    this.#contacts.material.color.set("#d8352b");
    this.#contacts.group.renderOrder = 1;

    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(this.#view);
    let pressed = { x: 0, y: 0 };
    this.#view.addEventListener("pointerdown", event => {
      pressed = event;
    });
    this.#view.addEventListener("click", event => {
      if (Math.hypot(event.x - pressed.x, event.y - pressed.y) < 4) this.#pick(event);
    });
    byId("fit").addEventListener("click", () => {
      this.#rig.handBack();
      this.#requestDrawing();
    });
  }

  /**
   * Fits the camera, the ground and the widths of lines to the whole run.
   * @param {Recording} recording
   */
  survey(recording) {
    const { up, showsGround, groundHeight, background, fieldOfView } = recording.latest.settings;
    const turn = this.#world.quaternion.setFromUnitVectors(vectorAt(up), Y_AXIS);
    const bounds = this.#bounds
      .union(boundsOfMotion(recording))
      .clone()
      .applyMatrix4(new THREE.Matrix4().makeRotationFromQuaternion(turn));
    const sphere = bounds.getBoundingSphere(new THREE.Sphere());
    this.#rig.setScene(bounds);
    this.#rig.camera.fov = (fieldOfView * 180) / Math.PI;
    const radius = Math.min(sphere.radius, radiusOfView(recording.frames[0].camera));
    if (radius !== this.#radius) this.#cast = null;
    this.#radius = radius;

    const decade = 10 ** Math.floor(Math.log10(radius / 7));
    this.#grid.scale.setScalar(
      decade * ([1, 2, 5].find(size => size * decade >= radius / 7) ?? 10),
    );
    this.#grid.position.y = groundHeight;
    this.#showsGround = showsGround;
    this.#scene.background = showsGround ? SKY : new THREE.Color(...background);

    this.#surfaces.survey(recording);

    // Impacts are far above the usual force, and would shrink its arrow to nothing.
    const forces = recording
      .sample()
      .flatMap(frame => Stage.#contactsIn(frame).map(c => c.force.length()))
      .filter(size => size > 0)
      .sort((a, b) => a - b);
    this.#typicalForce = forces[Math.floor(0.8 * forces.length)] ?? 1;
  }

  /** @param {Frame} frame */
  show(frame) {
    this.#frame = frame;
    this.#requestDrawing();
  }

  /** @param {Frame} frame */
  static #contactsIn({ contacts }) {
    return Array.from({ length: contacts.length / 6 }, (_, i) => ({
      point: vectorAt(contacts, 6 * i),
      force: vectorAt(contacts, 6 * i + 3),
    }));
  }

  get #hairline() {
    return this.#radius / 280;
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.#view;
    if (width === 0 || height === 0) return;
    this.#renderer.setSize(width, height);
    this.#rig.camera.aspect = width / height;
    this.#draw();
  }

  #requestDrawing() {
    if (this.#isDrawingDue) return;
    this.#isDrawingDue = true;
    requestAnimationFrame(() => {
      this.#isDrawingDue = false;
      this.#draw();
    });
  }

  #draw() {
    const frame = this.#frame;
    if (!frame) return;
    if (frame.cast !== this.#cast) this.#recast(frame);
    this.#bodies.forEach((group, body) => {
      group.matrix.copy(poseOf(frame, body));
      group.visible = group.matrix.elements.every(Number.isFinite);
    });
    this.#layers[0].show(frame.fixed, this.#bodies, this.#hairline);
    this.#layers[1].show(frame.moving, this.#bodies, this.#hairline);
    this.#surfaces.show(frame);
    this.#drawContacts(frame);

    const { camera, controls } = this.#rig;
    this.#rig.follow(frame.camera, this.#world.quaternion);
    this.#placeGrid();
    this.#light.position.set(-0.5, 0.8, 1).applyQuaternion(camera.quaternion).add(controls.target);
    this.#light.target.position.copy(controls.target);
    this.#scene.updateMatrixWorld(true);
    const items = this.#layers.flatMap(layer => layer.items);
    for (const { shape, solids } of items) {
      solids.material.emissive.setScalar(shape.body === this.#picked ? 0.25 : 0);
      if (shape.facesCamera)
        this.#bodies[shape.body]
          .getWorldQuaternion(solids.group.quaternion)
          .inverse()
          .multiply(camera.quaternion);
    }
    this.#renderer.render(this.#scene, camera);
    this.#drawTexts(items.filter(item => item.shape.kind === "text"));
  }

  /** @param {Frame} frame */
  #recast(frame) {
    const { bodies, showsSkeleton } = (this.#cast = frame.cast);
    for (const skeleton of this.#skeletons.splice(0)) skeleton.dispose();
    for (const layer of this.#layers) layer.forget();
    this.#world.remove(...this.#bodies);
    this.#bodies = bodies.map(() => Object.assign(new THREE.Group(), { matrixAutoUpdate: false }));
    for (const group of this.#bodies) this.#world.add(group);
    if (!showsSkeleton) return;

    // The skeleton joins each body's origin to its joints and its mass centre.
    const shapes = [...readShapes(frame.fixed), ...readShapes(frame.moving)];
    const usual = this.#hairline * Math.min(2, 8 / Math.sqrt(bodies.length));
    // By decorated body: the width that leaves its own shapes in view.
    const widths = new Map();
    for (const shape of shapes.filter(({ kind }) => !["text", "point", "line"].includes(kind))) {
      const size = boundsOfShape(shape).getSize(new THREE.Vector3()).multiply(shape.scale).length();
      widths.set(shape.body, Math.min(usual, Math.max(size / 30, widths.get(shape.body) ?? 0)));
    }
    const origin = new THREE.Vector3();
    this.#skeletons = bodies.map((_, body) => {
      const skeleton = new Solids();
      skeleton.material.color.set(widths.has(body) ? "#7d8894" : colorOfBody(body));
      this.#bodies[body].add(skeleton.group);
      return skeleton;
    });
    bodies.forEach(({ parent, inboard, outboard, massCenter }, body) => {
      if (body === 0 || (widths.has(body) && bodies.length > MOST_FULL_SKELETONS)) return;
      const own = this.#skeletons[body];
      const width = widths.get(body) ?? usual;
      own.addRod(origin, outboard, width);
      own.addRod(origin, massCenter, width);
      own.addBall(outboard, 2.2 * width);
      own.addBall(massCenter, (widths.has(body) ? 1.5 : 7) * width);
      if (parent > 0) this.#skeletons[parent].addRod(origin, inboard, widths.get(parent) ?? usual);
    });
  }

  /** It lies under whatever is looked at. Edge-on it would be a smear, and is left out. */
  #placeGrid() {
    const { camera, controls } = this.#rig;
    const { position, scale } = this.#grid;
    position.x = scale.x * Math.round(controls.target.x / scale.x);
    position.z = scale.x * Math.round(controls.target.z / scale.x);
    const elevation =
      Math.abs(camera.position.y - position.y) / camera.position.distanceTo(position);
    this.#grid.visible = this.#showsGround && elevation > 0.08;
  }

  /** @param {Frame} frame */
  #drawContacts(frame) {
    const contacts = Stage.#contactsIn(frame);
    let largest = 0;
    this.#contacts.begin();
    for (const { point, force } of contacts) {
      largest = Math.max(largest, force.length());
      const length = 0.3 * this.#radius * Math.min(force.length() / this.#typicalForce, 2);
      this.#contacts.addBall(point, 4 * this.#hairline);
      this.#contacts.addArrow(
        point,
        force.setLength(length).add(point),
        1.5 * this.#hairline,
        16 * this.#hairline,
      );
    }
    byId("contacts").textContent =
      contacts.length === 0
        ? ""
        : `${contacts.length === 1 ? "1 contact, force" : `${contacts.length} contacts, largest force`} ${formatNumber(largest, 4)}`;
  }

  /** @param {{shape: Shape, solids: Solids}[]} texts */
  #drawTexts(texts) {
    const [labels, screen] = [byId("labels"), byId("screen-text")];
    labels.replaceChildren();
    screen.replaceChildren();
    for (const { shape, solids } of texts) {
      const at = solids.group.getWorldPosition(new THREE.Vector3()).project(this.#rig.camera);
      if (!shape.isScreenText && !(Math.abs(at.z) < 1)) continue;
      const { style } = addElement(
        shape.isScreenText ? screen : labels,
        shape.isScreenText ? "div" : "span",
        { textContent: shape.text },
      );
      Object.assign(style, {
        color: shape.color?.getStyle() ?? "",
        left: `${50 + 50 * at.x}%`,
        top: `${50 - 50 * at.y}%`,
      });
    }
  }

  /** @param {MouseEvent} event */
  #pick(event) {
    const { left, top, width, height } = this.#view.getBoundingClientRect();
    const ray = new THREE.Raycaster();
    ray.setFromCamera(
      { x: (2 * (event.x - left)) / width - 1, y: 1 - (2 * (event.y - top)) / height },
      this.#rig.camera,
    );
    /** @type {THREE.Object3D | undefined} */
    const body =
      ray.intersectObjects(this.#bodies, true).find(hit => hit.object.visible)?.object.parent
        ?.parent ?? undefined;
    this.#picked = this.#bodies.findIndex(group => group === body);
    byId("picked").textContent = this.#cast?.bodies[this.#picked]?.name ?? "";
    this.#requestDrawing();
  }
}
