//! The names, types and order of a stored world's fields as text, for the tests that pin them.

use serde_reflection::{ContainerFormat, Format, Named, Registry, VariantFormat};

/// Compares a stored type with `tests/fixtures/world-schemas`. Its enums must be listed, inner first.
macro_rules! assert_schema {
    ($name:literal, $root:ty $(, $enum:ty)*) => {{
        use $crate::environment::stored::schema;
        let mut tracer = serde_reflection::Tracer::new(Default::default());
        $(tracer.trace_simple_type::<$enum>().unwrap();)*
        tracer.trace_simple_type::<$root>().unwrap();
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/world-schemas");
        insta::with_settings!(
            { snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true },
            { insta::assert_snapshot!($name, schema::describe(&tracer.registry().unwrap())) }
        );
    }};
}

pub(crate) use assert_schema;

pub(crate) use super::term::{Node, Place};

fn type_name(format: &Format) -> String {
    match format {
        Format::TypeName(name) => name.clone(),
        Format::Option(inner) => format!("{}?", type_name(inner)),
        Format::Seq(item) => format!("[{}]", type_name(item)),
        Format::TupleArray { content, size } => format!("[{}; {size}]", type_name(content)),
        Format::Tuple(items) => {
            format!("({})", Vec::from_iter(items.iter().map(type_name)).join(", "))
        }
        other => format!("{other:?}").to_lowercase(),
    }
}

fn fields(fields: &[Named<Format>]) -> Vec<String> {
    fields.iter().map(|field| format!("{}: {}", field.name, type_name(&field.value))).collect()
}

fn variant(Named { name, value }: &Named<VariantFormat>) -> String {
    match value {
        VariantFormat::Unit => name.clone(),
        VariantFormat::NewType(inner) => format!("{name}({})", type_name(inner)),
        VariantFormat::Struct(named) => format!("{name} {{ {} }}", fields(named).join(", ")),
        other => panic!("the fields of `{name}` have no names: {other:?}"),
    }
}

pub(crate) fn describe(registry: &Registry) -> String {
    let types = registry.iter().map(|(name, container)| {
        let (kind, members) = match container {
            ContainerFormat::Struct(named) => ("struct", fields(named)),
            ContainerFormat::Enum(variants) => ("enum", variants.values().map(variant).collect()),
            other => panic!("the fields of `{name}` have no names: {other:?}"),
        };
        format!("{kind} {name}\n    {}\n", members.join("\n    "))
    });
    types.collect()
}
