/** Spells out characters that would hide or reorder the text around them. */
export const visible = (text: string) =>
  text.replace(
    /[\p{Bidi_Control}\u{e0000}-\u{e007f}\u200b\u2060\ufeff]/gu,
    (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`,
  );
