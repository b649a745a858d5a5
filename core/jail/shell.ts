/** Whether this machine has a program. */
export type Has = (program: string) => boolean;

/** Text as one word of a shell command. */
export const quote = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

/** The words of a command that could name a program. */
export const wordsOf = (command: string): string[] => command.split(/[\s;&|()'"`]+/).filter(Boolean);
