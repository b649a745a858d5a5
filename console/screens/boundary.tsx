// A screen that fails is replaced here, inside the frame, so that the sidebar stays.
export { Outlet as default } from 'react-router';
export { Failure as ErrorBoundary } from '../ui/failure.tsx';
