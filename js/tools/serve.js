import { preview } from "vite";

/**
 * Serves a folder's files as they are, on the loopback address, while `use` runs.
 * @template Result
 * @param {string} folder
 * @param {(url: string) => Promise<Result>} use
 */
export async function serve(folder, use) {
  const server = await preview({
    configFile: false,
    logLevel: "error",
    root: folder,
    build: { outDir: "." },
    preview: { host: "127.0.0.1", port: 0 },
  });
  try {
    return await use(server.resolvedUrls?.local[0] ?? "");
  } finally {
    await server.close();
  }
}
