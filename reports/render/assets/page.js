// Gives each command, and each piece of a campaign file, a button that copies it.
(() => {
  'use strict';
  async function copy(code) {
    try {
      await navigator.clipboard.writeText(code.textContent);
      return true;
    } catch {
      // A page from a plain http server has no navigator.clipboard.
      getSelection().selectAllChildren(code);
      return document.execCommand('copy');
    }
  }
  for (const code of document.querySelectorAll('pre')) {
    const button = Object.assign(document.createElement('button'), {textContent: 'Copy'});
    button.addEventListener('click', async () => {
      button.textContent = await copy(code) ? 'Copied' : 'Press Ctrl-C';
      setTimeout(() => button.textContent = 'Copy', 2000);
    });
    const frame = Object.assign(document.createElement('div'), {className: 'copyable'});
    code.replaceWith(frame);
    frame.append(code, button);
  }
})();

// Unfolds the section that the address names.
(() => {
  'use strict';
  const unfold = () => {
    const target = document.getElementById(location.hash.slice(1));
    if (target?.matches('details.section')) target.open = true;
  };
  addEventListener('hashchange', unfold);
  unfold();
})();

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
