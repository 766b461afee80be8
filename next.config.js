/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  images: { unoptimized: true },
  // `npm test` checks the types, so that `npm start` need not wait for it.
  typescript: { ignoreBuildErrors: true },
  // The install may be read-only, and Next would cache the icon in it.
  experimental: { isrFlushToDisk: false },
  // Otherwise a lockfile in a folder above the checkout would be taken for the project's root.
  turbopack: { root: import.meta.dirname },
};
