//! A window as a screen reader meets it, and the AccessKit tree that is made from that.

use std::hash::{DefaultHasher, Hash, Hasher};

use accesskit::{Action, Affine, Live, Node, NodeId, Role, TreeId, TreeInfo, TreeUpdate};

use crate::surfaces::desktop::draw::Rect;

pub struct Element<Target> {
    id: NodeId,
    pub node: Node,
    target: Option<Target>,
    pub has_focus: bool,
    pub children: Vec<Element<Target>>,
}

const ROOT: NodeId = NodeId(0);

impl<Target> Element<Target> {
    /// `name` tells it from every other element, for as long as it is the same thing.
    pub fn new(name: impl Hash, role: Role, text: &str, area: Rect) -> Element<Target> {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        let mut node = Node::new(role);
        if role == Role::Label {
            node.set_value(text)
        } else {
            node.set_label(text)
        }
        let [x0, y0, x1, y1] = [area.x, area.y, area.right(), area.bottom()].map(f64::from);
        node.set_bounds(accesskit::Rect { x0, y0, x1, y1 });
        Element { id: NodeId(hasher.finish()), node, target: None, has_focus: false, children: Vec::new() }
    }

    pub fn clickable(mut self, target: Target) -> Element<Target> {
        self.node.add_action(Action::Click);
        Element { target: Some(target), ..self }
    }

    /// It is read out when it appears or changes, wherever the keyboard is.
    pub fn announced(mut self) -> Element<Target> {
        self.node.set_live(Live::Assertive);
        self
    }

    /// Adds it and all within it to `tree`.
    fn plant(mut self, tree: &mut TreeUpdate) -> NodeId {
        if self.has_focus {
            tree.focus = self.id;
        }
        self.node.set_children(self.children.into_iter().map(|child| child.plant(tree)).collect::<Vec<_>>());
        tree.nodes.push((self.id, self.node));
        self.id
    }
}

/// `scale` is how many pixels the window has for a logical one.
pub fn tree<Target>(title: &str, children: Vec<Element<Target>>, scale: f64) -> TreeUpdate {
    let mut node = Node::new(Role::Window);
    node.set_label(title);
    node.set_transform(Affine::scale(scale));
    let mut tree =
        TreeUpdate { nodes: Vec::new(), tree: Some(TreeInfo::new(ROOT)), tree_id: TreeId::ROOT, focus: ROOT };
    Element { id: ROOT, node, target: None, has_focus: false, children }.plant(&mut tree);
    tree
}

pub fn target_of<Target>(id: NodeId, elements: Vec<Element<Target>>) -> Option<Target> {
    elements.into_iter().find_map(|element| match element.id == id {
        true => element.target,
        false => target_of(id, element.children),
    })
}
