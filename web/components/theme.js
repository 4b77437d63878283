/** @import {FieldEvent} from '../lib/types.js' */
import { html, useLayoutEffect, useState } from '../lib/ui.js';

const repaintCharts = () => dispatchEvent(new Event('theme'));
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', repaintCharts);

export function ThemeChoice() {
    const [theme, setTheme] = useState(localStorage.getItem('dynpg-theme') ?? '');
    useLayoutEffect(() => {
        document.documentElement.style.colorScheme = theme;
        localStorage.setItem('dynpg-theme', theme);
        repaintCharts();
    }, [theme]);
    return html`
        <select aria-label="Theme" value=${theme}
            onChange=${(/** @type {FieldEvent} */ event) => setTheme(event.currentTarget.value)}>
            <option value="">System theme</option><option value="light">Light</option><option value="dark">Dark</option>
        </select>`;
}
