import { expect, test } from "vitest";
import { parsePeer, peerFaults } from "./peer";

test("reads a peer as people type it", () => {
  expect(parsePeer("east = HTTPS://East.example:443/ , /etc/a,b")).toEqual({
    name: "east",
    url: "https://east.example",
    tokenFile: "/etc/a,b",
  });
  expect(parsePeer("east=http://east.example").tokenFile).toBeNull();
});

test.each([
  ["https://east.example", "not NAME=URL"],
  ["https://east.example/?token=hush", "not NAME=URL"],
  ["east=east.example", "not an http://"],
  ["east=https://me:hush@east.example", /only a host and a port(?!.*hush)/],
  ["east=https://east.example/warren", "only a host and a port"],
])("refuses %s", (text, fault) => expect(() => parsePeer(text)).toThrow(fault));

test("a token crosses the network in the clear only when that is allowed, and a name is used once", () => {
  const peers = ["a=http://a.example,t", "b=http://b.example", "c=http://localhost:3001,t", "c=https://c.example,t"];
  expect(peerFaults(peers.map(parsePeer), false)).toEqual([
    expect.stringContaining("token for a over plain HTTP"),
    "--peer names c twice.",
  ]);
  expect(peerFaults(peers.slice(0, 3).map(parsePeer), true)).toEqual([]);
});
