import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { subjectOf } from "./claims";

const USUAL = {
  oidcUsernameClaim: "sub",
  oidcUsernamePrefix: "oidc:",
  oidcGroupsClaim: "groups",
  oidcGroupsPrefix: "team:",
};
const BARE = { ...USUAL, oidcUsernamePrefix: "-", oidcGroupsPrefix: "-" };
const BY_EMAIL = { ...BARE, oidcUsernameClaim: "email" };

describe("subjectOf", () => {
  it.each([
    [
      ["a", "b"],
      ["team:a", "team:b"],
    ],
    ["a", ["team:a"]],
    [null, []],
    [undefined, []],
  ])("prefixes the name and the groups %j", (groups, wanted) => {
    expect(subjectOf({ sub: "on-call", groups }, USUAL)).toEqual({ name: "oidc:on-call", groups: wanted });
  });

  it("reads the claims that it is told to, with - for no prefix", () => {
    const claims = { sub: "1", groups: ["other"], login: "on-call", roles: ["operators"] };
    const mapping = { ...BARE, oidcUsernameClaim: "login", oidcGroupsClaim: "roles" };
    expect(subjectOf(claims, mapping)).toEqual({ name: "on-call", groups: ["operators"] });
  });

  it.each([undefined, "", 7, ["on-call"], "two\nlines", "x".repeat(257)])("refuses the name %j", (sub) => {
    expect(() => subjectOf({ sub }, USUAL)).toThrow("holds no name");
  });

  it.each([[7], [{ operators: true }], [["operators", 7]]])("refuses the groups %j", (groups) => {
    expect(() => subjectOf({ sub: "on-call", groups }, USUAL)).toThrow("not a list of names");
  });

  it.each([true, undefined])("takes an email address whose email_verified is %j", (email_verified) => {
    expect(subjectOf({ email: "on-call@site.example", email_verified }, BY_EMAIL).name).toBe("on-call@site.example");
  });

  it.each([false, "false", "true", null])("refuses an email address whose email_verified is %j", (email_verified) => {
    expect(() => subjectOf({ email: "on-call@site.example", email_verified }, BY_EMAIL)).toThrow("not verified");
  });

  it("lets no system: name through, wherever the prefix ends and the claim begins", () => {
    const reserved = fc.tuple(fc.constantFrom("system:", "System:", " system:"), fc.stringMatching(/^[a-z:]+$/));
    fc.assert(
      fc.property(reserved, fc.nat(), (parts, cut) => {
        const whole = parts.join("");
        const [prefix, claim] = [whole.slice(0, cut % whole.length) || "-", whole.slice(cut % whole.length)];
        expect(() => subjectOf({ sub: claim }, { ...BARE, oidcUsernamePrefix: prefix })).toThrow("system:");
        expect(subjectOf({ sub: "on-call", groups: [claim] }, { ...BARE, oidcGroupsPrefix: prefix }).groups).toEqual(
          [],
        );
      }),
    );
  });

  it("keeps the other groups beside a system: one", () => {
    expect(subjectOf({ sub: "on-call", groups: ["system:masters", "operators"] }, BARE).groups).toEqual(["operators"]);
  });
});
