interface Wasm {
  compile(bytes: Uint8Array): Promise<object>;
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer; grow(pages: number): number };
}

/** TypeScript declares this global for browsers only. */
export const wasm = (globalThis as unknown as { WebAssembly: Wasm }).WebAssembly;
