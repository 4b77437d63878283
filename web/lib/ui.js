// The one place that names the vendored Preact.
export * from '../vendor/standalone.module.js';
