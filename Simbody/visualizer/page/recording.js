// The run, as it is decoded from what the program sent, and as a table.
"use strict";

// In the order of DecorativeGeometry::Kind.
const SHAPE_KINDS = [
  "none",
  "point",
  "line",
  "circle",
  "sphere",
  "ellipsoid",
  "brick",
  "cylinder",
  "cone",
  "torus",
  "arrow",
  "frame",
  "text",
  "mesh",
];
const NUMBERS_IN_SHAPE = 30;
const NUMBERS_IN_POSE = 7;

/** @param {string} text */
function decodeBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = characters.charCodeAt(i);
  return bytes.buffer;
}

/**
 * @param {ArrayLike<number>} numbers
 * @param {number} at
 */
function vectorAt(numbers, at = 0) {
  return new THREE.Vector3(numbers[at], numbers[at + 1], numbers[at + 2]);
}

/**
 * @param {ArrayLike<number>} numbers
 * @param {number} at
 */
function quaternionAt(numbers, at) {
  return new THREE.Quaternion(numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]);
}

/**
 * @param {Excerpt["casts"][number]} sent
 * @returns {Cast}
 */
function readCast({ id, names, skeleton, corners, showsSkeleton, charts, series }) {
  const numbers = new Float32Array(decodeBase64(skeleton));
  const bodies = names.map((name, i) => {
    const [inboard, outboard, massCenter] = [1, 4, 7].map(at => vectorAt(numbers, 10 * i + at));
    return { name, parent: numbers[10 * i], inboard, outboard, massCenter };
  });
  return {
    id,
    bodies,
    corners: new Uint32Array(decodeBase64(corners)),
    showsSkeleton,
    series: series.map((name, i) => [charts[i], name]),
  };
}

/**
 * Leaves out those that are not finite, and repeats, as of a plane that many contacts share.
 * @param {Layer} layer
 */
function readShapes(layer) {
  /** @type {Map<string, Shape>} */
  const shapes = new Map();
  for (let at = 0; at < layer.numbers.length; at += NUMBERS_IN_SHAPE) {
    const own = layer.numbers.subarray(at, at + NUMBERS_IN_SHAPE);
    if (!own.every(Number.isFinite)) continue;
    const [
      kindIndex,
      body,
      content,
      representation,
      isScreenText,
      facesCamera,
      opacity,
      thickness,
    ] = own;
    const kind = SHAPE_KINDS[kindIndex];
    shapes.set(own.join(), {
      kind,
      body,
      representation,
      isScreenText: isScreenText > 0,
      facesCamera: facesCamera > 0,
      opacity: opacity < 0 ? 1 : opacity,
      thickness: thickness > 0 ? thickness : 1,
      position: vectorAt(own, 8),
      rotation: quaternionAt(own, 11),
      scale: vectorAt(own, 15),
      color: own[18] < 0 ? null : new THREE.Color(own[18], own[19], own[20]),
      size: vectorAt(own, 21),
      point1: vectorAt(own, 24),
      point2: vectorAt(own, 27),
      text: kind === "text" ? layer.texts[content] : "",
      mesh: kind === "mesh" ? layer.meshes[content] : null,
    });
  }
  return [...shapes.values()];
}

/**
 * Quotes as RFC 4180 does. A leading apostrophe stops a spreadsheet from running a name as a formula.
 * @param {string} name
 */
function asCsvText(name) {
  const text = /^\s*[=+\-@]|^[\t\r]/.test(name) ? `'${name}` : name;
  return /[,;"\r\n\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** An update has referred to something that was never sent. */
class MissingPart extends Error {}

class Recording {
  /** @type {Frame[]} */
  frames = [];
  /** @type {Mark[]} */
  marks = [];
  /** @type {Map<number, Cast | Layer | Triangles>} */
  #parts = new Map();
  #lastInterval = 1 / 30;

  /** @param {Excerpt} whole */
  constructor(whole) {
    this.latest = whole;
    this.absorb(whole);
  }

  /** @param {Excerpt} excerpt */
  absorb(excerpt) {
    if (excerpt.isWhole) {
      this.frames = [];
      this.marks = [];
      this.#parts.clear();
    }
    for (const cast of excerpt.casts) this.#parts.set(cast.id, readCast(cast));
    for (const { id, vertices, corners } of excerpt.meshes) {
      this.#parts.set(id, {
        vertices: new Float32Array(decodeBase64(vertices)),
        corners: new Uint32Array(decodeBase64(corners)),
      });
    }
    for (const { id, numbers, texts, meshes } of excerpt.layers) {
      this.#parts.set(id, {
        numbers: new Float32Array(decodeBase64(numbers)),
        texts,
        meshes: meshes.map(mesh => /** @type {Triangles} */ (this.#part(mesh))),
      });
    }
    this.#readFrames(
      new Float64Array(decodeBase64(excerpt.doubles)),
      new Float32Array(decodeBase64(excerpt.floats)),
    );

    const marks = new Float64Array(decodeBase64(excerpt.marks));
    for (let at = 0; at < marks.length; at += 3) {
      this.marks.push({
        time: marks[at],
        serial: marks[at + 1],
        label: excerpt.labels[marks[at + 2]],
        place: 0,
      });
    }
    const lastBefore = excerpt.isWhole ? -1 : this.latest.cursor.serial;
    for (const mark of this.marks) {
      if (mark.serial >= lastBefore) mark.place = this.#placeOf(mark);
    }
    this.latest = excerpt;
  }

  /** @param {number} id */
  #part(id) {
    const part = this.#parts.get(id);
    if (!part) throw new MissingPart();
    return part;
  }

  /**
   * @param {Float64Array} doubles
   * @param {Float32Array} floats
   */
  #readFrames(doubles, floats) {
    let inDoubles = 0;
    let inFloats = 0;
    const takeDoubles = (/** @type {number} */ count) =>
      doubles.subarray(inDoubles, (inDoubles += count));
    const takeFloats = (/** @type {number} */ count) =>
      floats.subarray(inFloats, (inFloats += count));
    while (inDoubles < doubles.length) {
      const [serial, time, castId, fixedId, movingId, contactCount, vertexCount, cameraCount] =
        takeDoubles(8);
      const cast = /** @type {Cast} */ (this.#part(castId));
      const before = this.frames.at(-1);
      if (before && time > before.time) this.#lastInterval = time - before.time;
      this.frames.push({
        serial,
        time,
        cast,
        clock: before ? before.clock + this.#lastInterval : 0,
        runStart:
          before?.cast === cast && time >= before.time ? before.runStart : this.frames.length,
        fixed: /** @type {Layer} */ (this.#part(fixedId)),
        moving: /** @type {Layer} */ (this.#part(movingId)),
        values: takeDoubles(cast.series.length),
        poses: takeFloats(NUMBERS_IN_POSE * (cast.bodies.length - 1)),
        contacts: takeFloats(contactCount),
        vertices: takeFloats(vertexCount),
        camera: takeFloats(cameraCount),
      });
    }
  }

  /** @param {Mark} mark */
  #placeOf(mark) {
    const index = this.indexOfSerial(mark.serial);
    const [before, after] = this.frames.slice(index, index + 2);
    if (!after || after.time <= before.time) return index;
    return index + Math.min(Math.max((mark.time - before.time) / (after.time - before.time), 0), 1);
  }

  /** @param {number} serial */
  indexOfSerial(serial) {
    return findLastWhere(0, this.frames.length - 1, i => this.frames[i].serial <= serial);
  }

  /**
   * The frames of the run that has this one.
   * @param {number} index
   */
  runAround(index) {
    const first = this.frames[index].runStart;
    const last = findLastWhere(
      index,
      this.frames.length - 1,
      i => this.frames[i].runStart === first,
    );
    return { first, last };
  }

  /** At most this many frames, spread evenly. */
  sample(count = 200) {
    const stride = Math.ceil(this.frames.length / count);
    return this.frames.filter((_, i) => i % stride === 0 || i === this.frames.length - 1);
  }

  /** One row for each frame. The numbers read back exactly. */
  toCsv() {
    /** @type {{chart: string, name: string}[]} */
    const columns = [];
    /** @type {Map<Cast, number[]>} */
    const columnsOfCast = new Map();
    for (const cast of new Set(this.frames.map(frame => frame.cast))) {
      /** @type {number[]} */
      const own = [];
      for (const [chart, name] of cast.series) {
        const found = columns.findIndex(
          (c, i) => c.chart === chart && c.name === name && !own.includes(i),
        );
        own.push(found >= 0 ? found : columns.push({ chart, name }) - 1);
      }
      columnsOfCast.set(cast, own);
    }
    const rows = this.frames.map(frame => {
      const cells = columns.map(() => "");
      columnsOfCast.get(frame.cast)?.forEach((column, i) => {
        cells[column] = String(frame.values[i]);
      });
      return [frame.time, ...cells].join();
    });
    return [["time", ...columns.map(column => asCsvText(column.name))].join(), ...rows, ""].join(
      "\n",
    );
  }
}
