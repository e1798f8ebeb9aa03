import { byId } from "./dom.js";

/** Makes each tab of a list show the panel that its `aria-controls` names, as does `#panel`. */
export function setUpTabs(list: HTMLElement): void {
  const tabs = [...list.querySelectorAll<HTMLElement>("[role=tab]")];
  const panelId = (tab: HTMLElement): string => tab.getAttribute("aria-controls") ?? "";

  function showAddressedTab(): void {
    const addressed = tabs.find((tab) => `#${panelId(tab)}` === location.hash) ?? tabs[0];
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", String(tab === addressed));
      tab.tabIndex = tab === addressed ? 0 : -1;
      byId(panelId(tab), HTMLElement).hidden = tab !== addressed;
    }
  }

  function select(tab: HTMLElement): void {
    history.replaceState(null, "", `#${panelId(tab)}`);
    showAddressedTab();
    tab.focus();
  }

  tabs.forEach((tab, index) => {
    const targets = new Map([
      ["ArrowLeft", tabs.at(index - 1)],
      ["ArrowRight", tabs.at((index + 1) % tabs.length)],
      ["Home", tabs.at(0)],
      ["End", tabs.at(-1)],
    ]);
    tab.addEventListener("click", () => {
      select(tab);
    });
    tab.addEventListener("keydown", (event) => {
      const target = targets.get(event.key);
      if (!target) return;
      event.preventDefault();
      select(target);
    });
  });
  addEventListener("hashchange", showAddressedTab);
  showAddressedTab();
}
