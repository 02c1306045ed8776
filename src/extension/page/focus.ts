/** A browser gives the focus to the page's body when the focused element is removed, and a keyboard user loses their place. */

const PANEL = '.sliding-panel';

/** Argo CD keeps a closed panel's frame in the page. */
function isGone(element: HTMLElement): boolean {
  return !element.isConnected || element.closest(`${PANEL}:not(${PANEL}--opened)`) !== null;
}

function giveFocus(element: HTMLElement): void {
  if (element.tabIndex < 0 && !element.hasAttribute('tabindex')) {
    element.tabIndex = -1;
    element.addEventListener('focusout', function restore() {
      // The event also comes when the window loses the focus, and then the element still has it.
      if (document.activeElement === element) return;
      element.removeAttribute('tabindex');
      element.removeEventListener('focusout', restore);
    });
  }
  element.focus({ preventScroll: true });
}

/**
 * From now on, when an element of the extension goes with the focus, the nearest one around it that stays gets it. When
 * a panel that was opened from the extension closes, the focus returns to where it came from.
 */
export function keepFocus(): void {
  /** The focused element, and then those that would take its place. Empty while the viewer is elsewhere in the page. */
  let line: HTMLElement[] = [];
  let outsidePanels: HTMLElement[] = [];
  let heir: HTMLElement | undefined;
  const observer = new MutationObserver(() => {
    heir = line.find((one) => !isGone(one));
    if (heir && heir !== line[0] && [document.body, line[0]].includes(document.activeElement as HTMLElement))
      giveFocus(heir);
  });
  document.addEventListener('focusin', (event) => {
    const path = event.composedPath().filter((one) => one instanceof HTMLElement);
    const isOurs = path.some((one) => one.matches('.kinship')) || path[0] === heir;
    const panelAt = path.findIndex((one) => one.matches(PANEL));
    if (panelAt < 0) line = outsidePanels = isOurs ? path : [];
    else if (outsidePanels.length > 0) line = [...path.slice(0, panelAt + 1), ...outsidePanels];
    else line = isOurs ? path : [];
    if (line.length > 0) observer.observe(document.body, { childList: true, subtree: true });
    else observer.disconnect();
  });
}
