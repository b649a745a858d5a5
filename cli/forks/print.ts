/** Commit messages are other people's text, which must not steer the terminal. */
export const print = (text: string): void => console.log(text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD'));
