/** A JSON or Go logger spells the escape character out, when it quotes a command's output. */
const SPELLED_COLOUR = String.raw`\\{1,4}(?:u001[bB]|x1[bB]|033)\[[\d;]*m`;
const CONTROL_SEQUENCE = String.raw`(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]`;
const TITLE_OR_LINK = String.raw`\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)`;
const ESCAPE_CODE = new RegExp(
  [SPELLED_COLOUR, CONTROL_SEQUENCE, TITLE_OR_LINK, String.raw`\x1b(?:[ -/]*[0-~])?`].join("|"),
  "g",
);

/** Drops colours and the like. Node's `stripVTControlCharacters` takes quadratic time on some text. */
export const withoutEscapeCodes = (text: string) => text.replace(ESCAPE_CODE, "");
