//! One case for each kind of thing that the linker follows in TypeScript and JavaScript.

use super::check;

/// Two classes with one method name, so that a match by name alone cannot pass.
const FLEET: &str = "
//- fleet.ts
export class Van { drive() { return this; } static make() { return new Van(); } }
export class Bike { drive() {} }
";

#[track_caller]
fn with_fleet(code: &str) {
    check(&format!("{FLEET}//- main.ts\nimport {{ Van, Bike }} from './fleet';{code}"));
}

#[test]
fn this_super_inherited_and_static_members() {
    with_fleet(
        "
class Truck extends Van { ==> extends=Van
  drive() { return super.drive(); } ==> Van.drive overrides=Van.drive
  park() { this.drive(); } ==> Truck.drive
  static spare() { this.make(); } ==> Van.make
}
class Lorry extends Truck {}
new Lorry().park(); ==> Lorry Truck.park
Lorry.make(); ==> Van.make
",
    );
}

#[test]
fn annotations_casts_and_getters() {
    with_fleet(
        "
class Depot {
  spare?: Bike;
  constructor(private van: Van) {} ==> injects=Van
  get first(): Bike { return new Bike(); }
  open(bike: Bike, thing: unknown) {
    this.van.drive(); ==> Van.drive
    this.spare?.drive(); ==> Bike.drive
    this.first.drive(); ==> Bike.drive
    bike.drive(); ==> Bike.drive
    (thing as Van).drive(); ==> Van.drive
  }
}
",
    );
}

#[test]
fn a_field_has_the_type_that_its_constructor_assigns() {
    with_fleet(
        "
class Depot {
  private van;
  constructor() { this.van = new Van(); }
  open() { this.van.drive(); } ==> Van.drive
}
",
    );
}

#[test]
fn declared_inferred_and_awaited_results() {
    with_fleet(
        "
declare function hire(): Promise<Bike>;
const lease = () => new Van();
async function run() {
  (await hire()).drive(); ==> hire Bike.drive
  lease().drive().drive(); ==> lease Van.drive
  hire().then((bike) => bike.drive()); ==> hire Bike.drive
}
",
    );
}

#[test]
fn aliases_intersections_and_unions() {
    with_fleet(
        "
type Named = { rename(): void };
type Fancy = Van & Named;
function run(fancy: Fancy, maybe: Bike | null, either: Van | Bike) {
  fancy.drive(); ==> Van.drive
  fancy.rename(); ==> Named.rename
  maybe!.drive(); ==> Bike.drive
  either.drive(); ==> nothing
}
",
    );
}

#[test]
fn destructuring_elements_and_callbacks() {
    with_fleet(
        "
function run({ van }: { van: Van }, bikes: Bike[], byName: Map<string, Van>, pair: [Van, Bike]) {
  van.drive(); ==> Van.drive
  bikes[0].drive(); ==> Bike.drive
  for (const bike of bikes) bike.drive(); ==> Bike.drive
  bikes.filter(Boolean).forEach((bike) => bike.drive()); ==> Bike.drive
  byName.get('a')?.drive(); ==> Van.drive
  const [, second] = pair;
  second.drive(); ==> Bike.drive
}
",
    );
}

#[test]
fn generics_carry_their_arguments() {
    with_fleet(
        "
class Garage<T> { constructor(public held: T) {} take(): T { return this.held; } }
function same<T>(value: T): T { return value; }
function ride<T extends Bike>(bike: T) { bike.drive(); } ==> Bike.drive
new Garage(new Van()).take().drive(); ==> Garage Van Garage.take Van.drive
same(new Bike()).drive(); ==> same Bike Bike.drive
",
    );
}

#[test]
fn libraries_built_ins_and_locals_link_to_nothing() {
    check(
        "
//- own.ts
export class SegmentStore { get() {} push() {} }
export function parse() {}
export function log() {}
//- main.ts
import { parse } from 'yaml';
import { log } from './own';
new Map().get(); ==> nothing
[1].push(2); ==> nothing
parse(); ==> nothing
function run(log: () => void) { log(); } ==> nothing
function blind(thing: any) { thing.push(); } ==> nothing
log(); ==> own.ts:log
",
    );
}

#[test]
fn barrels_renames_defaults_and_namespaces() {
    check(
        "
//- lib/pay.ts
export default function pay() {}
export function refund() {}
export namespace Cards { export function charge() {} }
//- lib/index.ts
export * from './pay.js';
export * as all from './pay';
export { default as settle } from './pay';
//- main.ts
import { settle, refund as undo, all, Cards } from './lib';
settle(); ==> pay
undo(); ==> refund
all.refund(); ==> refund
Cards.charge(); ==> Cards.charge
async function later() { (await import('./lib/pay')).refund(); } ==> refund
",
    );
}

#[test]
fn path_aliases_and_workspaces_lead_to_source() {
    check(
        r#"
//- package.json
{"workspaces": ["packages/*"]}
//- tsconfig.base.json
{"compilerOptions": {"baseUrl": ".", "paths": {"@app/*": ["app/*"]}}} // with a comment
//- tsconfig.json
{"extends": "./tsconfig.base.json",}
//- packages/till/package.json
{"name": "@shop/till", "exports": {".": {"import": "./dist/index.js"}}}
//- packages/till/src/index.ts
export function ring() {}
//- app/price.ts
export function round() {}
//- app/main.ts
import { ring } from '@shop/till';
import { round } from '@app/price';
ring(round()); ==> ring round
"#,
    );
}

#[test]
fn cyclic_barrels_aliases_and_inheritance_end() {
    check(
        "
//- a.ts
export * from './b';
export { loop } from './b';
export class A extends B { own() {} }
import { B } from './b';
export type Ping = Pong; export type Pong = Ping;
//- b.ts
export * from './a';
export { loop } from './a';
import { A, Ping, missing, loop } from './a';
export class B extends A {}
missing(); loop(); ==> nothing
new B().absent(); ==> B
new B().own(); ==> B A.own
function run(ping: Ping) { ping.own(); } ==> nothing
",
    );
}

#[test]
fn values_types_writes_and_elements_are_edges_of_their_own_kind() {
    check(
        "
//- ui.tsx
export interface Clickable { click(): void }
export let count = 0;
export function onClick() {}
export const Button = memo(() => null);
class Link implements Clickable { ==> implements=Clickable
  click() { count = 1; } ==> write=count overrides=Clickable.click
}
function Page(target: Clickable) { ==> uses-type=Clickable
  return <Button run={onClick}><div /></Button>; ==> Button reference=onClick
}
",
    );
}
