import js from '@eslint/js';
import globals from 'globals';

export default [
    { ignores: ['web/vendor/', 'build*/'] },
    js.configs.recommended,
    { rules: { eqeqeq: 'error', 'no-shadow': 'error', 'no-var': 'error', 'prefer-const': 'error' } },
    { files: ['web/**'], languageOptions: { globals: globals.browser } },
    // Tests run in Node, and pass functions into the page.
    { files: ['tests/**', 'docs/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
