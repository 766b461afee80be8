import { expect, test } from "vitest";
import { parseLink } from "./link";

test.each([
  ["BMC=https://{rabbit}-bmc", "BMC", "https://{rabbit}-bmc"],
  [" Graphs = HTTP://grafana/d?var-node={ Rabbit }&a=b,c ", "Graphs", "HTTP://grafana/d?var-node={rabbit}&a=b,c"],
  ["Logs=https://logs/?q=%7Brabbit%7D", "Logs", "https://logs/?q={rabbit}"],
])("%j is a link", (given, name, url) => expect(parseLink(given)).toEqual({ name, url }));

test.each([
  ["https://bmc/?node={rabbit}", "is not NAME=URL"],
  ["BMC=javascript:alert('{rabbit}')", "is not an http:// or https:// URL"],
  ["BMC=https://root:secret@{rabbit}", "holds a user or a password"],
  ["BMC=https://bmc", "lacks {rabbit}"],
])("%j is refused", (given, message) => expect(() => parseLink(given)).toThrow(message));
