/** Gives an extension what Argo CD's page gives it: React, `extensionsAPI`, live props, and panels that follow the address. */
import React from 'react';
import ReactDOM from 'react-dom/client';

type Extension = React.ComponentType<Record<string, unknown>>;

const registered: Record<string, Extension> = {};
Object.assign(window, {
  React,
  extensionsAPI: {
    registerAppViewExtension: (View: Extension) => Object.assign(registered, { View }),
    registerResourceExtension: (Tab: Extension) => Object.assign(registered, { Tab }),
    registerStatusPanelExtension: (Item: Extension, _title: string, _id: string, Flyout: Extension) =>
      Object.assign(registered, { Item, Flyout }),
  },
});

const name = encodeURIComponent(new URLSearchParams(location.search).get('application') ?? 'shop');

/** Argo CD's streams send only changes, so the first value comes from a plain request. */
function useLive(path: string, stream: string, pick: (result: Record<string, unknown>) => unknown): unknown {
  const [value, setValue] = React.useState<unknown>();
  React.useEffect(() => {
    const source = new EventSource(`api/v1/stream/${stream}`);
    source.onmessage = ({ data }) => setValue(pick(JSON.parse(data).result));
    void fetch(`api/v1/${path}`).then(async (response) => {
      const first = response.ok ? await response.json() : undefined;
      setValue((streamed: unknown) => streamed ?? first);
    });
    return () => source.close();
  }, []);
  return value;
}

function useAddress(): [URLSearchParams, (changes: Record<string, string>) => void] {
  const [search, setSearch] = React.useState(location.search);
  React.useEffect(() => addEventListener('popstate', () => setSearch(location.search)), []);
  const change = (changes: Record<string, string>): void => {
    const merged = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
    history.replaceState(null, '', `?${new URLSearchParams(merged.filter(([, value]) => value))}`);
    setSearch(location.search);
  };
  return [new URLSearchParams(search), change];
}

function ResourcePanel({ node, application, tree }): React.ReactElement {
  const [group, kind, namespace, resourceName] = node.split('/');
  const { version, resourceVersion } =
    tree.nodes?.find((one) => [one.group, one.kind, one.namespace, one.name, 0].join('/') === node) ?? {};
  const [live, setLive] = React.useState<unknown>();
  React.useEffect(() => {
    if (!resourceVersion) return;
    const query = new URLSearchParams({ group, version, kind, namespace, resourceName });
    void fetch(`api/v1/applications/${name}/resource?${query}`).then(async (response) => {
      if (response.ok) setLive(JSON.parse((await response.json()).manifest));
    });
  }, [resourceVersion]);
  const resource = kind === 'Application' ? application : live;
  return (
    <>
      <h1>
        {kind} {resourceName}
      </h1>
      {resource && <registered.Tab {...{ application, tree, resource }} />}
    </>
  );
}

/** Argo CD's page passes such a tree while it does not have the real one. */
function madeUpTree(application): unknown {
  return { nodes: application?.status?.resources?.map((resource) => ({ ...resource, uid: '', resourceVersion: '' })) };
}

function Page(): React.ReactElement {
  const application = useLive(`applications/${name}`, `applications?name=${name}`, (event) => event.application);
  const treePath = `applications/${name}/resource-tree`;
  const tree = useLive(treePath, treePath, (result) => result) ?? madeUpTree(application);
  const [address, changeAddress] = useAddress();
  const [node, dark] = [address.get('node'), address.get('theme') === 'dark'];
  const { View, Item, Flyout } = registered;
  const ready = Boolean(application);
  return (
    <div className={`host ${dark ? 'theme-dark' : 'theme-light'}`}>
      <header>
        <div>
          <h1>Application {decodeURIComponent(name)}</h1>
          <p>
            This is not Argo CD's page. It is a small host for Kinship's extension, with live data from a real Argo CD.
          </p>
        </div>
        {ready && <Item application={application} openFlyout={() => changeAddress({ extension: 'kinship' })} />}
        <button onClick={() => changeAddress({ theme: dark ? '' : 'dark' })}>{dark ? 'Light' : 'Dark'} theme</button>
      </header>
      <main>{ready ? <View {...{ application, tree }} /> : 'Waiting for Argo CD to give this Application…'}</main>
      {ready && (node || address.has('extension')) && (
        <aside className="sliding-panel sliding-panel--opened">
          <button autoFocus onClick={() => changeAddress({ node: '', extension: '' })}>
            Close
          </button>
          {node ? <ResourcePanel key={node} {...{ node, application, tree }} /> : <Flyout {...{ application, tree }} />}
        </aside>
      )}
    </div>
  );
}

// The extension's script comes after this one, and has registered its components by then.
addEventListener('load', () => {
  const element = document.getElementById('page');
  if (ReactDOM.createRoot) ReactDOM.createRoot(element).render(<Page />);
  else ReactDOM.render(<Page />, element);
});
