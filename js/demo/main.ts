import { init } from "wgtensor";

import { showAdapter } from "./adapter.js";
import { startBenchmarkPanel } from "./benchmark/panel.js";
import { startDigitsPanel } from "./digits/panel.js";
import { byId, setText } from "./dom.js";
import { showError } from "./notices.js";
import { startSearchPanel } from "./search/panel.js";
import { setUpTabs } from "./tabs.js";

setUpTabs(byId("tabs", HTMLElement));

init({ models: true }).then(
  (runtime) => {
    showAdapter(runtime);
    startBenchmarkPanel(runtime);
    startSearchPanel();
    startDigitsPanel().catch(showError);
  },
  (error: unknown) => {
    setText("adapter-name", "No device");
    setText("adapter-details", "wgtensor did not start");
    showError(error);
  },
);
