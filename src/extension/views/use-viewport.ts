/** Follows which part of the graph is on screen, and scrolls so that the viewer does not lose their place. */
import React from 'react';
import { CARD, STRIP, type FamilyLayout, type Placed } from '../family/layout.ts';

/** In pixels of the screen. */
export interface Viewport {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

export interface GraphState {
  readonly layout: FamilyLayout;
  readonly zoom: number;
  readonly active: Placed;
  /** Changes with the search and the filters. */
  readonly query: string;
}

const PADDING = 12;

function viewportOf({ scrollLeft, scrollTop, clientWidth, clientHeight }: HTMLElement): Viewport {
  return { left: scrollLeft, top: scrollTop, width: clientWidth, height: clientHeight };
}

/** The scroll position nearest to `at` that shows the stretch from `start` to `end`. */
function showing(at: number, size: number, start: number, end: number): number {
  return Math.min(start - PADDING, Math.max(at, end + PADDING - size));
}

function scrollFor(
  graph: GraphState,
  before: GraphState | undefined,
  { left, top, width, height }: Viewport,
): [number, number] {
  const { zoom, active } = graph;
  if (before?.query !== graph.query) {
    [left, top] = [0, (active.y + CARD.height / 2) * zoom - height / 2];
  } else if (before.zoom !== zoom) {
    const factor = zoom / before.zoom;
    return [left && (left + width / 2) * factor - width / 2, (top + height / 2) * factor - height / 2];
  } else {
    // When the layout changes, the active card stays where it is on the screen.
    const was = before.layout.placed.get(active.member.key) ?? active;
    [left, top] = [left + (active.x - was.x) * zoom, top + (active.y - was.y) * zoom];
    if (before.active.member.key === active.member.key) return [left, top];
  }
  return [
    showing(left, width, active.x * zoom, (active.x + CARD.width) * zoom),
    showing(top, height, active.y * zoom, (active.y + CARD.height + (active.collapsed ? STRIP : 0)) * zoom),
  ];
}

export function useViewport(scroller: React.RefObject<HTMLElement>, graph: GraphState): Viewport {
  const [viewport, setViewport] = React.useState<Viewport>({ left: 0, top: 0, width: 0, height: 0 });
  const last = React.useRef<{ graph?: GraphState; viewport?: Viewport }>({});

  React.useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const measure = (): void => setViewport((last.current.viewport = viewportOf(element)));
    // If the graph has shrunk, the browser has already moved the scroll position, so the last measured one counts.
    element.scrollTo(...scrollFor(graph, last.current.graph, last.current.viewport ?? viewportOf(element)));
    last.current.graph = graph;
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener('scroll', measure);
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', measure);
    };
  }, [scroller, graph.layout, graph.zoom, graph.active, graph.query]);

  return viewport;
}
