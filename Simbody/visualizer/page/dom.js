// Small aids for the other scripts. The build joins them all, so they share one scope.
// Whatever a program has named reaches the page as textContent, and never as markup.
"use strict";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {HTMLElement} parent
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function addElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/** @param {number} value */
function formatNumber(value, digits = 5) {
  if (!Number.isFinite(value)) return String(value);
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-4 || size >= 1e6) ? rounded.toExponential() : String(rounded);
}

/**
 * The last index from `first` to `last` at which a condition holds that holds only at the start, or
 * `first` if there is none.
 * @param {number} first
 * @param {number} last
 * @param {(index: number) => boolean} holds
 */
function findLastWhere(first, last, holds) {
  while (first < last) {
    const middle = Math.ceil((first + last) / 2);
    if (holds(middle)) first = middle;
    else last = middle - 1;
  }
  return first;
}

/**
 * When to repeat a job that has just ended, so that it takes a tenth of the time at most.
 * @param {number} start
 * @param {number} leastPause In milliseconds.
 */
function timeOfNext(start, leastPause) {
  const now = performance.now();
  return now + Math.max(leastPause, 9 * (now - start));
}

const PALETTE = [
  "#1f6fd0",
  "#e07b1a",
  "#2a9d5c",
  "#c4323f",
  "#8458b8",
  "#12939f",
  "#b8970f",
  "#c95a9f",
];
