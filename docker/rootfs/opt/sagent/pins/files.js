// Reads version files. Only versions are taken from them: mise never sees a project's file, so its hooks, tasks,
// templates and plugins do nothing. src/guest/start/pins.c has the files' names.
'use strict';
const fs = require('fs');
const path = require('path');

/** @typedef {{language: string, written: string, version?: string, isOpen?: boolean}} Pin */

const NAMES = new Map(Object.entries(
    {node: 'node', nodejs: 'node', python: 'python', go: 'go', golang: 'go', rust: 'rust', java: 'java'}));
const NODE_LTS = new Map(Object.entries({
    argon: 4, boron: 6, carbon: 8, dubnium: 10, erbium: 12, fermium: 14, gallium: 16, hydrogen: 18, iron: 20, jod: 22,
    krypton: 24,
}));
if (process.release.lts)
    NODE_LTS.set(process.release.lts.toLowerCase(), parseInt(process.versions.node));

// These name no release, so the image's stays.
const OPEN_WORDS = ['system', 'latest', 'node', 'current', 'stable', 'default', '*'];

// Each language's own ways to write a version, as dotted numbers.
const SPELLINGS = {
    node(text) {
        const lts = text.match(/^lts(?:[/-](.+))?$/);
        const name = lts ? lts[1] ?? '*' : text;
        const majors = [...new Set(NODE_LTS.values())].sort((a, b) => b - a);
        return String((lts && /^(\*|latest|-\d+)$/.test(name) ? majors[-parseInt(name) || 0] : NODE_LTS.get(name)) ?? text);
    },
    python: text => text.replace(/^c?python[-@]?/, ''),
    go: text => text.replace(/^go/, ''),
    rust: text => text.replace(/-(x86_64|aarch64)-.*/, ''),
    // Vendors number their builds differently, so only the major version counts.
    java: text => text.match(/^(?:[a-z][a-z0-9]*-)*(?:1\.)?(\d+)/)?.[1] ?? text,
};

/** @returns {Pin} */
function pin(language, written) {
    const text = written.toLowerCase().replace(/^(prefix:|[v=^~]+(?=\d))/, '').replace(/(\.[x*])+$/, '');
    const version = SPELLINGS[language](text).match(/^\d{1,4}(\.\d{1,4}){0,2}$/)?.[0];
    // rustup has the nightly channels, and the user's own toolchains.
    return {language, written, version, isOpen: !version && (language === 'rust' || OPEN_WORDS.includes(text))};
}

const parseToml = text => require('/opt/sagent/toml/lib/node_modules/smol-toml').parse(text);
const rowsOf = text => text.split(/[\r\n]+/).map(line => line.replace(/#.*/, '').trim()).filter(Boolean)
    .map(line => line.split(/\s+/));

// nvm allows NAME=VALUE lines beside the version.
const single = language => text =>
    rowsOf(text).filter(row => !/^\w+=/.test(row.join(''))).slice(0, 1).map(row => pin(language, row[0]));

const toolVersions = text =>
    rowsOf(text).filter(([name, version]) => NAMES.has(name) && version)
        .map(([name, version]) => pin(NAMES.get(name), version));

function mise(text) {
    return Object.entries(parseToml(text).tools ?? {}).flatMap(([name, value]) => {
        const language = NAMES.get(name.replace(/^core:/, '')), first = [value].flat()[0];
        return language && first ? [pin(language, String(first.version ?? first))] : [];
    });
}

// conda-forge's Rust is for this platform alone, so other targets are left to rustup.
function rustToolchain(text) {
    if (!/^\s*\[?toolchain\b/m.test(text))
        return single('rust')(text);
    const {channel, targets} = parseToml(text).toolchain ?? {};
    return [pin('rust', channel && !targets?.length ? String(channel) : 'default')];
}

// The `go` line is only a minimum, which Go sees to by itself.
const goModule = text => rowsOf(text.replace(/\/\/.*/g, '')).filter(([word, name]) => word === 'toolchain' && name)
    .map(([, name]) => pin('go', name));

const READERS = {
    '.nvmrc': single('node'), '.node-version': single('node'), '.python-version': single('python'),
    '.go-version': single('go'), '.java-version': single('java'), '.tool-versions': toolVersions,
    'rust-toolchain': rustToolchain, 'rust-toolchain.toml': rustToolchain, 'go.work': goModule, 'go.mod': goModule,
};

/** @returns {Pin[]} */
exports.pinsIn = file => {
    const bytes = fs.readFileSync(file);
    const encoding = {0xff: 'utf-16le', 0xfe: 'utf-16be'}[bytes[0]] ?? 'utf-8'; // PowerShell's `>` writes UTF-16
    return (READERS[path.basename(file)] ?? mise)(new TextDecoder(encoding).decode(bytes));
};
