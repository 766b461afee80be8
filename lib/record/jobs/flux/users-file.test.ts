import fs from "node:fs";
import os from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseUsers, UsersFile } from "./users-file";

const NAMES = new Map([
  [0, "root"],
  [1001, "climate"],
]);

test.each([
  "root:x:0:0:root:/root:/bin/sh\nclimate:x:1001:1001::/home/climate:/bin/sh\n",
  "\uFEFFroot:x:0:0\r\n\r\n# a comment: x: y\r\n  climate : x : 1001 \r\n",
  "root:x:0\rtoor:x:0\r+@staff::::::\rclimate::01001",
])("%j gives the same names", (text) => expect(parseUsers(text)).toEqual(NAMES));

test.each([
  ["root:x:0\n\nclimate,1001", "line 3 is not in the form name:x:number"],
  [":x:5", "line 1 is not in the form name:x:number"],
  ["climate:the-hash:staff", /^the third field of line 1 is not a user number$/],
  [Buffer.from("root:x:0", "utf16le").toString(), "it is not UTF-8 text"],
])("%j is refused with its cause", (text, cause) => expect(() => parseUsers(text)).toThrow(cause));

test("a file is read once for each change, and one that is gone or bad keeps the last names", async () => {
  const folder = fs.mkdtempSync(`${os.tmpdir()}/users-`);
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const [path, onNames] = [`${folder}/passwd`, vi.fn()];
  const file = new UsersFile(path, onNames);
  async function after(change: () => void) {
    change();
    await file.readIfChanged();
    await file.readIfChanged();
    return [onNames.mock.calls.length, file.fault];
  }
  expect(await after(() => fs.writeFileSync(path, "a:x:1"))).toEqual([1, null]);
  expect(await after(() => fs.writeFileSync(path, "a"))).toEqual([1, expect.stringContaining("line 1")]);
  expect(await after(() => fs.truncateSync(path, 17 * 2 ** 20))).toEqual([1, expect.stringContaining("16 MiB")]);
  expect(await after(() => fs.rmSync(path))).toEqual([1, expect.stringContaining("no such file")]);
  expect(await after(() => fs.writeFileSync(path, "b:x:1"))).toEqual([2, null]);
});
