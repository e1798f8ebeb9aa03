import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  // Not every browser has `using` yet.
  oxc: { target: "es2022" },
  server: {
    fs: { allow: ["..", "../../build/digits-samples.npy", "../../build/digits-labels.npy"] },
  },
});
