/** @type {import("next").NextConfig} */
export default {
  output: "standalone",
  // Only for optimizing images and for next/font, neither of which Warren uses.
  outputFileTracingExcludes: { "*": ["node_modules/sharp/**", "node_modules/@img/**", "**/capsize-font-metrics.json"] },
  poweredByHeader: false,
  images: { unoptimized: true },
  // `npm test` checks the types, so that `npm start` need not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: {
    // The install may be read-only, and Next would cache the icon in it.
    isrFlushToDisk: false,
    // Loading every page would hold up the first read of the cluster, and keep in memory what nobody opens.
    preloadEntriesOnStart: false,
    // Source maps and the cache go into no install, and are a fifth of the time that a build takes.
    ...(process.env.NODE_ENV === "production" && { turbopackSourceMaps: false, turbopackInputSourceMaps: false }),
    turbopackFileSystemCacheForBuild: false,
  },
  // Otherwise a lockfile in a folder above the checkout would be taken for the project's root.
  turbopack: { root: import.meta.dirname, rules: { "*.md": { type: "text" } } },
};
