// Callbacks.

/**
 * Call it with a listener, to get back a function that removes that listener.
 * @template T
 * @typedef {{ (listener: (value: T) => unknown): () => void, emit(value: T): void }} Signal
 */

/**
 * @template T
 * @returns {Signal<T>}
 */
export function signal() {
  /** @type {Set<(value: T) => unknown>} */
  const listeners = new Set();

  /** @param {(value: T) => unknown} listener */
  function listen(listener) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /** @param {T} value */
  function emit(value) {
    for (const listener of [...listeners]) {
      try {
        listener(value);
      } catch (error) {
        console.error(error); // One listener's fault must not cost the others their connection.
      }
    }
  }

  return Object.assign(listen, { emit });
}
