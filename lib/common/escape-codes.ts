/** A colour code whose escape character is written as text, such as `\u001b[31m`, as JSON and Go loggers write it. */
const SPELLED_COLOUR = String.raw`\\{1,4}(?:u001[bB]|x1[bB]|033)\[[\d;]*m`;
const CONTROL_SEQUENCE = String.raw`(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]`;
const TITLE_OR_LINK = String.raw`\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)`;
const ESCAPE_CODE = new RegExp(
  [SPELLED_COLOUR, CONTROL_SEQUENCE, TITLE_OR_LINK, String.raw`\x1b(?:[ -/]*[0-~])?`].join("|"),
  "g",
);

/** Removes terminal escape codes. Node's `stripVTControlCharacters` takes quadratic time on some text. */
export const withoutEscapeCodes = (text: string) => text.replace(ESCAPE_CODE, "");
