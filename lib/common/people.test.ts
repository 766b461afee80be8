import { expect, test } from "vitest";
import { forReading } from "./for-reading";
import { personText } from "./people";

test("a service account is shown by the parts that tell it from others", () => {
  expect(personText("system:serviceaccount:warren:alice")).toBe("alice (warren)");
  expect(personText("oidc:alice@example.org")).toBe("oidc:alice@example.org");
  expect(forReading("Taken out by system:serviceaccount:warren:a.b. Ask them.", String)).toBe(
    "Taken out by a.b (warren). Ask them.",
  );
});

test("no two accounts read the same", () => {
  const users = [
    "alice",
    "oidc:alice",
    "system:serviceaccount:warren:alice",
    "system:serviceaccount:default:alice",
    "alice (warren)",
    '"alice (warren)"',
  ];
  expect(new Set(users.map(personText)).size).toBe(users.length);
});
