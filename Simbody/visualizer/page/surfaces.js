// Deforming surfaces, coloured by stress.
"use strict";

const NUMBERS_IN_VERTEX = 4;
// From no stress to the most. Their lightness falls evenly, so they read in grey too.
const STRESS_COLORS = ["#e9eef2", "#f6d776", "#ee8b3a", "#c22f3d", "#4d1249"];

/** @param {Frame} frame */
function boundsOfSurfaces({ vertices }) {
  const box = new THREE.Box3();
  for (let at = 0; at < vertices.length; at += NUMBERS_IN_VERTEX)
    box.expandByPoint(vectorAt(vertices, at));
  return box;
}

class SurfaceView {
  mesh = new THREE.Mesh(
    new THREE.BufferGeometry(),
    new THREE.MeshPhongMaterial({ vertexColors: THREE.VertexColors, shininess: 10, specular: 0 }),
  );
  #stops = STRESS_COLORS.map(color => new THREE.Color(color));
  #highest = 0;
  /** @type {Frame | null} */
  #frame = null;

  /**
   * One scale serves the whole run.
   * @param {Recording} recording
   */
  survey(recording) {
    for (const { vertices } of recording.frames) {
      for (let at = 3; at < vertices.length; at += NUMBERS_IN_VERTEX)
        if (vertices[at] > this.#highest) this.#highest = vertices[at];
    }
    this.#frame = null;
    byId("stress-scale").style.background = `linear-gradient(to right, ${STRESS_COLORS.join()})`;
    byId("stress-highest").textContent = formatNumber(this.#highest, 3);
  }

  /** @param {Frame} frame */
  show(frame) {
    if (frame === this.#frame) return;
    this.#frame = frame;
    const { vertices } = frame;
    const { corners } = frame.cast;
    this.mesh.visible = corners.length > 0;
    byId("stress").hidden = corners.length === 0;
    if (corners.length === 0) return;

    // Each face has corners of its own, and so its own normal.
    const positions = new Float32Array(3 * corners.length);
    const colors = new Float32Array(3 * corners.length);
    const color = new THREE.Color();
    const last = this.#stops.length - 1;
    corners.forEach((vertex, corner) => {
      const at = NUMBERS_IN_VERTEX * vertex;
      positions.set(vertices.subarray(at, at + 3), 3 * corner);
      const place = last * Math.min(vertices[at + 3] / this.#highest || 0, 1);
      const below = Math.min(Math.floor(place), last - 1);
      color.copy(this.#stops[below]).lerp(this.#stops[below + 1], place - below);
      colors.set([color.r, color.g, color.b], 3 * corner);
    });
    const geometry = new THREE.BufferGeometry();
    geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
    geometry.setAttribute("color", new THREE.BufferAttribute(colors, 3));
    geometry.computeVertexNormals();
    this.mesh.geometry.dispose();
    this.mesh.geometry = geometry;
  }
}
