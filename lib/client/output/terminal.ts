// Everything that the client prints passes through here. So no text from the cluster can send an escape code to the
// terminal, and times and account names are always shown in the same form.
import { openSync } from "node:fs";
import { ReadStream } from "node:tty";
import colors from "picocolors";
import { forReading } from "@/lib/common/for-reading";
import { timeText } from "@/lib/common/time-text";
import { Stop } from "@/lib/client/exit";

export type TerminalTone = "red" | "yellow" | "green" | "bold" | "dim";
export type Text = string | { text: string; tone?: TerminalTone; isVerbatim?: true };
export type TerminalLine = Text | Text[];

const CONTROL = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** A time for a person to read, in the local time zone. */
export const when = (time: string | number) => timeText(new Date(time).getTime(), Date.now());

/** Marks text, such as a log line or a command to copy, whose times and account names must not be reformatted. */
export const verbatim = (text: string): Text => ({ text, isVerbatim: true });

export function textOf(piece: Text): string {
  if (typeof piece === "string") return forReading(piece, when);
  return piece.isVerbatim ? piece.text : forReading(piece.text, when);
}

/**
 * Always a real boolean. For a pipe `isTTY` is undefined, which tells picocolors to decide for itself, and it then uses
 * colour whenever the variable CI is set.
 */
const isTerminal = (stream: { isTTY?: boolean }) => stream.isTTY === true && process.env.TERM !== "dumb";

function render(stream: NodeJS.WriteStream, line: TerminalLine): string {
  const paint = colors.createColors(isTerminal(stream) && !process.env.NO_COLOR);
  const pieces = [line].flat().map((piece) => {
    const plain = textOf(piece).replace(CONTROL, " ");
    return typeof piece !== "string" && piece.tone ? paint[piece.tone](plain) : plain;
  });
  return pieces.join("");
}

let showsProgress = false;

/** Shows a status line that the next output overwrites, and only on a terminal. An empty line clears it. */
export function progress(line: string): void {
  if (!isTerminal(process.stderr) || (!line && !showsProgress)) return;
  showsProgress = line !== "";
  process.stderr.write(`\r\x1b[K${render(process.stderr, line).slice(0, (process.stderr.columns || 80) - 1)}`);
}

function write(stream: NodeJS.WriteStream, lines: TerminalLine[]): void {
  progress("");
  if (lines.length > 0) stream.write(lines.map((line) => `${render(stream, line).trimEnd()}\n`).join(""));
}

/** Data, to standard output. */
export const print = (lines: TerminalLine[]) => write(process.stdout, lines);
/** Everything else, to standard error. */
export const say = (...lines: TerminalLine[]) => write(process.stderr, lines);

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/**
 * JSON.stringify escapes only the first 32 control characters. A terminal acts on others too, so those are escaped
 * here.
 */
export function printJson(value: unknown): void {
  const json = JSON.stringify(value, null, 2).replace(CONTROL, (found) => (found === "\n" ? found : escaped(found)));
  process.stdout.write(`${json}\n`);
}

export const plainCsv = (text: string) => text.replace(CONTROL, (found) => (found === "\n" ? found : " "));

/**
 * Whether a question can be asked. Answers are read from /dev/tty, so this also works after names were piped in and
 * read to their end.
 */
export const canAsk = () => process.stderr.isTTY && (process.stdin.isTTY || process.stdin.readableEnded);

export async function ask(question: string): Promise<string> {
  const { createInterface } = await import("node:readline");
  progress("");
  process.stderr.write(`${render(process.stderr, question)} `);
  const input = new ReadStream(openSync("/dev/tty", "r"));
  try {
    for await (const line of createInterface({ input })) return line.trim();
    throw new Stop("failed", "Nothing was changed.");
  } finally {
    input.destroy();
  }
}
