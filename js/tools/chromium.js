import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/**
 * Playwright's options for the Chromium that `CHROMIUM` names, or the one on the path.
 * @param {string[]} more Further arguments
 */
export function chromiumOptions(...more) {
  const executablePath =
    process.env.CHROMIUM ??
    (process.env.PATH ?? "")
      .split(delimiter)
      .map((folder) => join(folder, "chromium"))
      .find((path) => existsSync(path));
  if (!executablePath) throw new Error("there is no chromium on the path; set CHROMIUM");
  // The first allows the software adapter, where there is no other.
  return { executablePath, args: ["--enable-unsafe-webgpu", "--disable-quic", ...more] };
}
