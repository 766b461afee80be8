/** The folders of lib/. Each may import only those before it. */
const LAYERS = [
  "common",
  "model",
  "actions",
  "scheduling",
  "planning",
  "settings",
  "network",
  "store",
  "cluster",
  "history",
  "audit",
  "access",
  "operations",
  "jobs",
  "engine",
  "requests",
  "rules",
  "rolls",
  "computes",
  "maintenance",
  "problems",
  "evidence",
  "set-up",
  "live",
  "monitoring",
  "peers",
  "api",
  "server",
  "agents",
  "demo",
  "client",
  "cli",
];

/** These run in the browser too, so they import neither Node nor the Kubernetes client. */
const PURE = LAYERS.slice(0, LAYERS.indexOf("settings"));
const SERVER_SIDE = LAYERS.slice(PURE.length);

const inLib = (/** @type {string[]} */ folders) => folders.map((folder) => `@/lib/${folder}/**`);

/** @param {string} folder @param {{ group: string[], message: string, allowTypeImports?: boolean }} pattern */
const restrict = (folder, pattern) => ({
  files: [`${folder}/**`],
  rules: { "no-restricted-imports": ["error", { patterns: [pattern] }] },
});

const boundaries = LAYERS.map((layer, at) =>
  restrict(`lib/${layer}`, {
    group: [
      ...inLib(LAYERS.slice(at + 1)),
      "@/{app,components}/**",
      "react*",
      // A relative path could reach any folder unseen. Only the demo has folders of its own to climb out of.
      ...(layer === "demo" ? [] : ["../**"]),
      ...(PURE.includes(layer) ? ["node:*", "@kubernetes/**"] : []),
    ],
    message: "Imports point one way: see LAYERS in oxlint.config.js.",
  }),
);

const UNSAFE = ["argument", "assignment", "call", "member-access", "return"];
const unsafeRules = (/** @type {string} */ level) =>
  Object.fromEntries(UNSAFE.map((use) => [`typescript/no-unsafe-${use}`, level]));

export default {
  plugins: ["typescript", "unicorn", "oxc", "import", "react", "jsx-a11y", "nextjs"],
  categories: { correctness: "error" },
  rules: {
    eqeqeq: "error",
    "import/no-cycle": "error",
    "react/rules-of-hooks": "error",
    "typescript/no-explicit-any": "error",
    "typescript/no-non-null-assertion": "error",
    "typescript/no-misused-promises": "error",
    ...unsafeRules("error"),
    "unicorn/filename-case": "error",
  },
  overrides: [
    ...boundaries,
    restrict("app", {
      group: [...inLib(SERVER_SIDE), "!@/lib/server/current"],
      message: "Pages take only types from server code.",
      allowTypeImports: true,
    }),
    restrict("components", {
      group: [
        ...inLib(SERVER_SIDE),
        "!@/lib/audit/entry",
        "!@/lib/history/figures",
        "!@/lib/live/messages",
        "!@/lib/peers/fleet-summary",
        "@kubernetes/**",
        "node:*",
      ],
      message: "Components take only types from server code.",
      allowTypeImports: true,
    }),
    {
      files: ["e2e/**", "**/*.test.ts"],
      rules: {
        "no-empty-pattern": "off",
        "react/rules-of-hooks": "off",
        ...unsafeRules("off"),
        "no-restricted-imports": "off",
      },
    },
  ],
};
