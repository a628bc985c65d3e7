// The results, which travel in the page as deflated JSON. A table is a list of values per column.

function unzipped({ textContent }) {
  const packed = atob(textContent);
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < packed.length; i++) bytes[i] = packed.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

const parts = document.querySelectorAll('script[type="application/zlib"]');
const [results, ...figures] = await Promise.all([...parts].map(unzipped));

export const data = { ...results, figures };

export const SIGNIFICANT = 0.05;

/** Text that repeats travels as `levels` and `codes`. */
export function unpacked(table) {
  const plain = (values) => values.codes?.map((code) => values.levels[code] ?? null) ?? values;
  return Object.fromEntries(Object.entries(table).map(([name, values]) => [name, plain(values)]));
}

for (const [name, table] of Object.entries(data.tables)) data.tables[name] = unpacked(table);

export function has(name) {
  return name in data.tables;
}

export function row(table, index) {
  return Object.fromEntries(Object.entries(table).map(([name, values]) => [name, values[index]]));
}

export function rowsOf(table, where = {}) {
  const wanted = Object.entries(where);
  const found = [];
  const { length } = Object.values(table)[0] ?? [];
  for (let index = 0; index < length; index++) {
    if (wanted.every(([column, value]) => table[column][index] === value)) {
      found.push(row(table, index));
    }
  }
  return found;
}

/** The rows of a table whose columns have the values in `where`; none if its step was not run. */
export function rows(name, where = {}) {
  return rowsOf(data.tables[name] ?? {}, where);
}

export function distinct(list, column) {
  return [...new Set(list.map((item) => item[column]))];
}

/** `[key, items]` for each key, in order of first appearance. */
export function grouped(list, keyOf) {
  const groups = new Map();
  for (const item of list) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return [...groups];
}

/** `[analysis, rows]` for each of the analyses of one kind that stand side by side. */
export function analyses(name, where) {
  return grouped(rows(name, where), ({ analysis }) => analysis);
}

export const modules = new Map(rows("modules").map((module) => [module.module, module]));
export const submodules = new Map(rows("submodules").map((module) => [module.module, module]));

/** The modules that a sub-module lies in; several if they were clustered together. */
export function parentsOf({ parent }) {
  return modules.has(parent) ? [parent] : (parent?.split("+") ?? []);
}

/** The sub-modules of one `kind` that lie in `module`. */
export function partsOf(module, kind) {
  return [...submodules.values()].filter(
    (part) => part.kind === kind && parentsOf(part).includes(module),
  );
}
