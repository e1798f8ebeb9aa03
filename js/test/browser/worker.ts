import * as wgt from "wgtensor";

const { device } = await wgt.init();
postMessage([device, await wgt.arange(5).sum().item()]);
