import { hydrateRoot } from 'react-dom/client';
import { HydratedRouter } from 'react-router/dom';

// With transitions, a form that has been sent counts as idle for a moment. A live reload then would drop its redirect.
hydrateRoot(document, <HydratedRouter useTransitions={false} />);
