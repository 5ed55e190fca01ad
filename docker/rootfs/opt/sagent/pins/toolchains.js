// Pinned toolchains. They come from conda-forge, as the image's do, and are kept in a volume that sandboxes only read.
'use strict';
const {execFileSync, spawnSync} = require('child_process');
const fs = require('fs');
const path = require('path');

/** @typedef {{prefix: string, version: string, isImages: boolean}} Toolchain */

const STORE = '/opt/sagent/pinned';
const AUTHORITIES = '/etc/ssl/certs/ca-certificates.crt';
// Links to its own programs alone: its bin folder has an openssl and more. Made last, so it marks a whole install.
const PROGRAMS = 'sagent-bin';
const DOWNLOAD_MS = 10 * 60 * 1000;

const remove = target => fs.rmSync(target, {recursive: true, force: true});
const list = folder => fs.existsSync(folder) ? fs.readdirSync(folder) : [];
const programsOf = toolchain => path.join(toolchain.prefix, PROGRAMS);
const series = (toolchain, parts) => toolchain.version.split('.').slice(0, parts).join('.');
const javaHome = prefix => path.resolve(fs.realpathSync(`${prefix}/bin/javac`), '../..');
const shellIn = (prefix, script) => execFileSync('/bin/sh', ['-ec', script], {cwd: prefix, stdio: 'ignore'});

// What the agent installs is kept apart for each version, in folders that the image's variables name.
function moveInstalls(env, variable, pattern, folder) {
    for (const name of [variable, 'PATH'].filter(each => env[each]))
        env[name] = env[name].replace(pattern, folder);
}

// `finish` adapts a fresh install to Debian. `select` sets its variables, and gives a folder for PATH.
exports.LANGUAGES = {
    node: {
        title: 'Node.js', package: 'nodejs', asksVersion: 'node --version',
        seriesParts: 1, programs: 'node npm npx corepack', finish() {},
        select(env, toolchain) {
            moveInstalls(env, 'NPM_CONFIG_PREFIX', /\.npm-global\/node-\d+/, `.npm-global/node-${series(toolchain, 1)}`);
            env.SAGENT_PINNED_NODE = `${toolchain.version} ${toolchain.prefix}`;
            return programsOf(toolchain);
        },
    },
    python: {
        title: 'Python', package: 'python', asksVersion: 'python --version',
        seriesParts: 2, programs: 'python python2 python3 python3-config pip pip3',
        finish: prefix => shellIn(prefix, 'bin/python -I -m ensurepip --default-pip || bin/python -m pip --version'),
        select(env, toolchain) {
            moveInstalls(env, 'PYTHONUSERBASE', /\.local\/python-[\d.]+/, `.local/python-${series(toolchain, 2)}`);
            return programsOf(toolchain);
        },
    },
    go: {
        title: 'Go', package: 'go', asksVersion: 'go version',
        seriesParts: 2, programs: 'go gofmt',
        finish: prefix => shellIn(prefix, 'printf "\\nCC=gcc\\nCXX=g++\\n" >>go/go.env; rm -rf lib share go/api go/test'),
        select: (env, toolchain) => programsOf(toolchain),
    },
    rust: {
        title: 'Rust', package: 'rust', asksVersion: 'rustc --version',
        seriesParts: 2, programs: 'cargo cargo-clippy cargo-fmt rustc rustdoc rustfmt',
        finish: prefix => shellIn(prefix, 'rm -rf ./*-conda-* bin/*-conda-* include share lib/gcc libexec/gcc'),
        select(env, toolchain) {
            env.RUSTUP_TOOLCHAIN = toolchain.prefix;
            return fs.existsSync('/usr/bin/rustup') ? null : programsOf(toolchain);
        },
    },
    java: {
        title: 'Java', package: 'openjdk', asksVersion: 'javac -version',
        seriesParts: 1,
        programs: 'java javac jar jarsigner javadoc javap jcmd jdb jdeps jlink jps jshell jstack keytool',
        finish: prefix => shellIn(prefix, 'find . -name cacerts -exec trust extract --overwrite --format=java-cacerts ' +
                                          '--filter=ca-anchors --purpose=server-auth {} \\;'),
        select(env, toolchain) {
            env.JAVA_HOME = javaHome(toolchain.prefix);
            return programsOf(toolchain);
        },
    },
};

/** @returns {Toolchain[]} none or one */
function toolchainAt(language, prefix) {
    const [program, option] = language.asksVersion.split(' ');
    // Away from the project, whose go.mod would have Go switch to another version.
    const said = spawnSync(`${prefix}/bin/${program}`, [option], {cwd: '/', encoding: 'utf8'});
    const version = said.status === 0 && `${said.stdout}${said.stderr}`.replace(/^Picked up .*/gm, '')
        .replace('javac 1.', '').match(/\d+(\.\d+)*/)?.[0];
    return version ? [{prefix, version, isImages: !prefix.startsWith(STORE)}] : [];
}

exports.fits = (toolchain, version) => `${toolchain.version}.`.startsWith(`${version}.`);

exports.inImage = language => toolchainAt(language, `/opt/sagent/toolchains/${language.package}`);

// The newest first.
exports.installed = language => list(STORE)
    .filter(name => name.startsWith(`${language.package}-`) && fs.existsSync(path.join(STORE, name, PROGRAMS)))
    .flatMap(name => toolchainAt(language, path.join(STORE, name)))
    .sort((a, b) => b.version.localeCompare(a.version, 'en', {numeric: true}));

// False when there is no such version.
function download(language, version, prefix) {
    const scratch = path.join(STORE, 'scratch');
    remove(scratch);
    fs.mkdirSync(scratch, {recursive: true});
    const env = {...process.env, HOME: scratch, MISE_NO_CONFIG: '1', MISE_HTTP_RETRIES: '1', NO_COLOR: '1'};
    const mise = spawnSync('/usr/local/bin/mise', ['install-into', `conda:${language.package}@${version}`, prefix],
                           {cwd: scratch, env, encoding: 'utf8', timeout: DOWNLOAD_MS});
    remove(scratch);
    if (mise.status === 0 || /No candidates were found/.test(mise.stderr))
        return mise.status === 0;
    if (/error sending request/.test(mise.stderr))
        throw new Error('conda-forge cannot be reached');
    throw new Error((mise.stderr?.match(/ERROR (.*)/)?.[1] ?? mise.error?.message ?? 'mise failed').slice(0, 160));
}

function linkPrograms(language, prefix) {
    const unfinished = path.join(prefix, `${PROGRAMS}.new`);
    fs.mkdirSync(unfinished);
    for (const program of language.programs.split(' ').filter(name => fs.existsSync(`${prefix}/bin/${name}`)))
        fs.symlinkSync(`../bin/${program}`, path.join(unfinished, program));
    fs.renameSync(unfinished, path.join(prefix, PROGRAMS));
}

/** In place, because conda's packages hold their own path. The caller has the store's lock.
 * @returns {Toolchain | undefined} nothing when there is no such version */
exports.install = (language, version) => {
    const prefix = path.join(STORE, `${language.package}-${version}`);
    remove(prefix);
    if (!download(language, version, prefix))
        return undefined;
    for (const name of fs.existsSync(`${prefix}/ssl`) ? ['cert.pem', 'cacert.pem'] : []) {
        remove(`${prefix}/ssl/${name}`);
        fs.symlinkSync(AUTHORITIES, `${prefix}/ssl/${name}`);
    }
    language.finish(prefix);
    shellIn(prefix, 'chmod -R a+rX,go-w .');
    linkPrograms(language, prefix);
    const [toolchain] = toolchainAt(language, prefix);
    if (!toolchain)
        throw new Error('it does not start');
    return toolchain;
};
