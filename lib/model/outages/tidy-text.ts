// Cleans text that Warren did not write, such as other tools' reasons, NNF's messages and names from a log.

/** The longest reason that Warren itself accepts. */
const LONGEST = 500;

/** Control characters, and the marks that make a line read in another order than it is stored. */
const UNPRINTABLE = /[\s\p{Cc}\p{Bidi_Control}]+/gu;

/** One line of bounded length, so that it cannot pose as a line of Warren's, fill a page, or be cut short at a NUL. */
export function tidyText(text: string, longest = LONGEST): string {
  const line = text.replace(UNPRINTABLE, " ").trim();
  // The cut may fall inside a surrogate pair.
  return line.length <= longest ? line : `${line.slice(0, longest - 1).replace(/\p{Cs}$/u, "")}…`;
}
