// Names for user numbers, from a file in passwd format.
import { readFile, stat } from "node:fs/promises";
import { messageOf } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/tidy-text";

const LARGEST = 16 * 2 ** 20;
const LONGEST_NAME = 64;

/** Throws an error that names the line, but never quotes it: it may hold a password's hash. */
export function parseUsers(text: string): Map<number, string> {
  if (text.includes("\0")) throw new Error("it is not UTF-8 text");
  const names = new Map<number, string>();
  for (const [at, whole] of text.split(/\r\n?|\n/).entries()) {
    const line = whole.trim();
    // A line with + or - in front is a rule for NIS.
    if (line === "" || /^[#+-]/.test(line)) continue;
    const [name, , id] = line.split(":").map((field) => field.trim());
    if (!name || id === undefined) throw new Error(`line ${at + 1} is not in the form name:x:number`);
    if (!/^-?\d{1,10}$/.test(id)) throw new Error(`the third field of line ${at + 1} is not a user number`);
    // If a number has several names, the first one counts, as it does for getpwuid.
    if (!names.has(Number(id))) names.set(Number(id), tidyText(name, LONGEST_NAME));
  }
  return names;
}

export async function readUsers(path: string): Promise<Map<number, string>> {
  const file = await stat(path);
  if (!file.isFile()) throw new Error("it is not a file");
  if (file.size > LARGEST) throw new Error("it is larger than 16 MiB");
  return parseUsers(await readFile(path, "utf8"));
}

export class UsersFile {
  /** Why the file as it is now cannot be used. The names that were last read stay. */
  fault: string | null = null;
  #version = "";

  constructor(
    private readonly path: string,
    private readonly onNames: (names: Map<number, string>) => void,
  ) {}

  /** Opens the path anew each time, because editors and ConfigMaps replace a file rather than write to it. */
  async readIfChanged(): Promise<void> {
    try {
      const file = await stat(this.path);
      const version = `${file.ino} ${file.size} ${file.ctimeMs}`;
      if (version === this.#version) return;
      this.#version = version;
      this.onNames(await readUsers(this.path));
      this.fault = null;
    } catch (error) {
      // An I/O error may pass without the file changing, so try again. Bad content stays bad until the file changes.
      if (error instanceof Error && "code" in error) this.#version = "";
      this.fault = `The users file ${this.path} cannot be used: ${messageOf(error)}.`;
    }
  }
}
