// Opens what is folded for printing, in browsers whose style sheets cannot.
(() => {
  'use strict';
  if (CSS.supports('selector(::details-content)')) return;
  let opened = [];
  addEventListener('beforeprint', () => {
    opened = [...document.querySelectorAll('details:not([open])')];
    for (const part of opened) part.open = true;
  });
  addEventListener('afterprint', () => {
    for (const part of opened) part.open = false;
  });
})();
