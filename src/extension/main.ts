/** The entry point of the script that Argo CD's page loads. */
import type React from 'react';
import { addStyles } from './page/embedded.ts';
import { keepFocus } from './page/focus.ts';
import { contained } from './views/boundary.tsx';
import { FamilyView } from './views/family-view.tsx';
import { ResourceTab } from './views/resource-tab.tsx';
import { StatusFlyout, StatusItem } from './views/status-item.tsx';

type Component = (props: never) => React.ReactNode;

declare const extensionsAPI: {
  registerAppViewExtension(view: Component, title: string, icon: string): void;
  registerResourceExtension(tab: Component, group: string, kind: string, title: string, more: { icon: string }): void;
  registerStatusPanelExtension(item: Component, title: string, id: string, flyout: Component): void;
};

const ICON = 'fa-project-diagram';

void addStyles();
keepFocus();
extensionsAPI.registerAppViewExtension(contained(FamilyView), 'Family', ICON);
// The group and the kind are globs, and only `**` matches the core group's empty name.
extensionsAPI.registerResourceExtension(contained(ResourceTab), '**', '*', 'Family', { icon: `fa ${ICON}` });
extensionsAPI.registerStatusPanelExtension(contained(StatusItem), 'Children', 'kinship', contained(StatusFlyout));
