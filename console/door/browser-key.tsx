import { createContext, use } from 'react';

export const browserKeyField = 'browserKey';

export const Nonce = createContext<string | undefined>(undefined);

// Inline, so that a form which is sent before the page's script has run carries the key too.
const script = `addEventListener('formdata', ({ formData }) => {
  if (formData.has('intent')) formData.set('${browserKeyField}', (localStorage.${browserKeyField} ??= crypto.randomUUID()));
});`;

/** Adds this browser's key to each of the console's forms. Unlike a cookie, its storage is one port's alone. */
export const BrowserKey = () => (
  <script nonce={use(Nonce)} suppressHydrationWarning>
    {script}
  </script>
);
