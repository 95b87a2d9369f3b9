/** Makes changes that can be taken back, so that a commit that did not land leaves no mark and costs no reload. */
export class Journal {
  #undos: (() => void)[] | undefined;

  /** Starts recording if need be, and names this moment for `rollBack`. */
  mark(): number {
    this.#undos ??= [];
    return this.#undos.length;
  }

  rollBack(mark: number): void {
    while (this.#undos && this.#undos.length > mark) this.#undos.pop()?.();
  }

  /** Stops recording. What has not been rolled back stands. */
  close(): void {
    this.#undos = undefined;
  }

  onUndo(undo: () => void): void {
    this.#undos?.push(undo);
  }

  set<Target, Key extends keyof Target>(target: Target, key: Key, value: Target[Key]): void {
    const before = target[key];
    if (before === value) return;
    target[key] = value;
    this.#undos?.push(() => {
      target[key] = before;
    });
  }

  /** `undefined` removes the entry. */
  put<Key, Value>(map: Map<Key, Value>, key: Key, value: Value | undefined): void {
    const before = map.get(key);
    if (before === value) return;
    putOrRemove(map, key, value);
    this.#undos?.push(() => putOrRemove(map, key, before));
  }

  include<Value>(set: Set<Value>, value: Value, isIn: boolean): void {
    if (set.has(value) === isIn) return;
    addOrRemove(set, value, isIn);
    this.#undos?.push(() => addOrRemove(set, value, !isIn));
  }

  /** `include`, for a set that is in its map only while it has members. */
  includeUnder<Key, Value>(map: Map<Key, Set<Value>>, key: Key, value: Value, isIn: boolean): void {
    const set = map.get(key) ?? new Set();
    this.include(set, value, isIn);
    this.put(map, key, set.size > 0 ? set : undefined);
  }

  /** Most lists only ever have one member, and a first `push` would make room for seventeen. */
  append<Key extends string, Value>(target: Record<NoInfer<Key>, Value[]>, key: Key, value: Value): void {
    const list = target[key];
    if (list.length === 0) {
      this.set(target, key, [value]);
      return;
    }
    list.push(value);
    this.#undos?.push(() => list.pop());
  }

  pull<Value>(list: Value[], value: Value): void {
    const index = list.lastIndexOf(value);
    list.splice(index, 1);
    this.#undos?.push(() => list.splice(index, 0, value));
  }
}

function putOrRemove<Key, Value>(map: Map<Key, Value>, key: Key, value: Value | undefined): void {
  if (value === undefined) map.delete(key);
  else map.set(key, value);
}

function addOrRemove<Value>(set: Set<Value>, value: Value, isIn: boolean): void {
  if (isIn) set.add(value);
  else set.delete(value);
}
