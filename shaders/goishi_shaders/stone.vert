// A quad that faces the eye and just covers one stone. The fragment shader traces the true shape.

in vec2 corner;
in int stone;

out vec3 on_quad;
flat out int index;

void main() {
    index = stone;
    Occluder o = stone_occluder(stone);
    vec3 to = o.centre - eye.xyz;
    float range = length(to);
    vec3 forward = to / range;
    vec3 wide = cross(forward, o.axis);
    wide = normalize(dot(wide, wide) > 1e-6 ? wide : cross(forward, vec3(0.6, 0.8, 0.0)));
    vec3 tall = cross(wide, forward);
    vec4 shape = stone_texel(stone, SHAPE);
    float lean = dot(tall, o.axis);
    float reach = max(o.half_height / 0.92, shape.w + shape.z * sqrt(max(1.0 - lean * lean, 0.0)));
    reach = max(reach, min(shape.x - shape.y * abs(lean), o.radius));
    vec2 extent = vec2(o.radius, reach) * range / max(range - o.radius, 1.0) + 1.5 * eye.w * range;
    on_quad = o.centre + wide * (corner.x * extent.x) + tall * (corner.y * extent.y);
    gl_Position = view_projection * vec4(on_quad, 1.0);
}
