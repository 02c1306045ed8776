import React from 'react';
import { messageOf } from '../../model/errors.ts';

interface State {
  readonly failure?: string;
}

/** Without a boundary, an error during rendering would replace the whole of Argo CD's page. */
class Boundary extends React.Component<{ children: React.ReactNode }, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { failure: messageOf(error) };
  }

  override render(): React.ReactNode {
    if (this.state.failure === undefined) return this.props.children;
    return (
      <div className="kinship kinship-notice" role="alert">
        Kinship could not draw this: {this.state.failure}{' '}
        <button type="button" onClick={() => this.setState({ failure: undefined })}>
          Try again
        </button>
      </div>
    );
  }
}

/** Keeps a component's failures inside it, and starts it afresh when the page moves to another Application. */
export function contained<Props extends { application?: { metadata?: { uid?: string } } }>(
  Component: React.ComponentType<Props>,
): React.FunctionComponent<Props> {
  return (props) => (
    <Boundary key={props.application?.metadata?.uid}>
      <Component {...props} />
    </Boundary>
  );
}
