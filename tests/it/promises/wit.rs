//! The component's types and exports.

use subwatch::COMPONENT;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Type};
use wasmtime::{Config, Engine, OptLevel};

use super::keep;

/// Spells the component's types much as WIT does.
struct Wit {
    engine: Engine,
    named: Vec<(String, Type)>,
}

impl Wit {
    /// Each item by its name, and each within an instance by both names.
    fn flatten<'a>(
        &self,
        items: impl Iterator<Item = (&'a str, ComponentItem)>,
    ) -> Vec<(String, ComponentItem)> {
        let within = |(name, item): (&str, ComponentItem)| match item {
            ComponentItem::ComponentInstance(instance) => instance
                .exports(&self.engine)
                .map(|(inner, item)| (format!("{name}#{inner}"), item.ty))
                .collect(),
            item => vec![(name.to_owned(), item)],
        };
        items.flat_map(within).collect()
    }

    fn name(&self, ty: &Type) -> String {
        match self.named.iter().find(|(_, known)| known == ty) {
            Some((name, _)) => name.rsplit('#').next().unwrap().to_owned(),
            None => self.shape(ty),
        }
    }

    fn shape(&self, ty: &Type) -> String {
        let maybe = |ty: Option<Type>| ty.map_or("_".into(), |ty| self.name(&ty));
        match ty {
            Type::Record(record) => {
                format!(
                    "record {{ {} }}",
                    self.list(record.fields().map(|field| (field.name, field.ty)))
                )
            }
            Type::Variant(variant) => {
                format!(
                    "variant {{ {} }}",
                    self.list(variant.cases().map(|case| (case.name, case.ty.unwrap())))
                )
            }
            Type::List(list) => format!("list<{}>", self.name(&list.ty())),
            Type::Option(option) => format!("option<{}>", self.name(&option.ty())),
            Type::Result(result) => {
                format!("result<{}, {}>", maybe(result.ok()), maybe(result.err()))
            }
            Type::Float64 => "f64".into(),
            simple => format!("{simple:?}").to_lowercase(),
        }
    }

    fn list<'a>(&self, members: impl Iterator<Item = (&'a str, Type)>) -> String {
        members
            .map(|(name, ty)| format!("{name}: {}", self.name(&ty)))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

#[test]
fn the_component_keeps_its_types_and_exports() {
    let engine = Engine::new(Config::new().cranelift_opt_level(OptLevel::None)).unwrap();
    let component = Component::new(&engine, COMPONENT).unwrap().component_type();
    let mut wit = Wit { engine: engine.clone(), named: Vec::new() };
    // `sandbox` pins the imports of WASI.
    let own_imports = component.imports(&engine).filter(|(name, _)| name.starts_with("subwatch:"));
    let items = wit
        .flatten(own_imports.chain(component.exports(&engine)).map(|(name, item)| (name, item.ty)));
    for (name, item) in &items {
        if let ComponentItem::Type(ty) = item {
            wit.named.push((name.clone(), ty.clone()));
        }
    }
    let fact = |(name, item): &(String, ComponentItem)| match item {
        ComponentItem::Type(ty) => format!("{name} = {}", wit.shape(ty)),
        ComponentItem::ComponentFunc(function) => {
            format!(
                "{name}: func({}) -> {}",
                wit.list(function.params()),
                wit.name(&function.results().next().unwrap())
            )
        }
        other => panic!("{name} is a {other:?}"),
    };
    keep("wit", items.iter().map(fact).collect(), str::eq);
}
