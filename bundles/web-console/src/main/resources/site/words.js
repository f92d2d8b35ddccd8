// A command line's words, with a shell's quotes and backslashes and nothing else of a shell.
const PART = /\s+|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"])|(.)/gs;

export function split(line) {
  const words = [];
  let inWord = false;
  for (const [, single, double, escaped, plain, stray] of line.matchAll(PART)) {
    if (stray) throw new Error("a quote is not closed");
    const text = single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? plain;
    if (text !== undefined) words.push((inWord ? words.pop() : "") + text);
    inWord = text !== undefined;
  }
  return words;
}

const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export const join = (words) => words.map(quote).join(" ");
