import fs from "node:fs";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { parse } from "yaml";
import { OPTION_NAMES } from "@/lib/server/settings/options";
import { resolveSettings } from "@/lib/server/settings/settings";
import { CHART, helm, render } from "./helm";
import { ROOT } from "../team/requests";

const read = (file: string) => parse(fs.readFileSync(path.resolve(CHART, file), "utf8"));

test("every setting is a value in the schema, with Warren's default unless a pod needs another", () => {
  const { settings, nodeTaint } = read("values.yaml");
  const values = { ...settings, nodeTaint: nodeTaint.enabled };
  expect(Object.keys(values).sort()).toEqual(OPTION_NAMES.toSorted());
  expect(Object.keys(read("values.schema.json").properties.settings.properties)).toEqual(Object.keys(settings));

  const texts = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, [value].flat().map(String)]));
  expect(resolveSettings([{ texts, where: String }])).toEqual({
    ...resolveSettings([]),
    host: "0.0.0.0",
    dataDir: "/var/lib/warren",
    auth: "cluster",
  });
  expect(read("Chart.yaml").appVersion).toBe(read(path.join(ROOT, "package.json")).version);
});

test("values reach the settings file as they were given, and secrets only the Secret", async () => {
  await helm(["lint", "--strict", CHART]);
  const settings = { clusterName: 'a: "b" #c\n{{ d }}', maxSimultaneousCordon: "10%", oidcGroupsPrefix: "-" };
  const secrets = { oidcClientSecret: "hidden", webhookUrl: "https://chat.example/hidden" };
  const { Secret, ...others } = await render({ nodeTaint: { enabled: false }, settings: { ...settings, ...secrets } });

  expect(parse(others.ConfigMap.data["warren.yaml"])).toMatchObject({ ...settings, nodeTaint: false });
  expect(Secret.data).toEqual({
    WARREN_OIDC_CLIENT_SECRET: btoa(secrets.oidcClientSecret),
    WARREN_WEBHOOK_URL: btoa(secrets.webhookUrl),
  });
  expect(JSON.stringify(others)).not.toContain("hidden");
  expect(others).not.toHaveProperty("Ingress");
  expect(others.Deployment.spec.template.metadata.annotations, "new settings restart the pod").not.toEqual(
    (await render({})).Deployment.spec.template.metadata.annotations,
  );
});

test("values that cannot work are refused before anything is installed", async () => {
  const cases: [object, RegExp][] = [
    [{ settings: { readonly: true } }, /readonly/],
    [{ settings: { settle: 10 } }, /settle/],
    [{ settings: { drainScope: "pods" } }, /drainScope/],
    [{ nodeTaint: { enabled: "false" } }, /enabled/],
    [{ ingress: { enabled: true } }, /needs settings\.publicUrl/],
    [{ settings: { auth: "local" } }, /needs an existingSecret/],
  ];
  for (const [values, message] of cases) await expect(render(values)).rejects.toThrow(message);
});
