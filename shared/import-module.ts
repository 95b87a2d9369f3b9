/** Code that V8 loads from its cache cannot use `import()`, so the command line's build keeps this file apart. */
export function importModule(url: string): Promise<{ default?: unknown }> {
  return import(url);
}
