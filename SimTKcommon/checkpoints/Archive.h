// The values of a checkpoint, on their way in or out.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <concepts>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

namespace carom {

/// One function both saves and restores an object, by naming its members in a fixed order:
///
///     void transfer(carom::Archive& archive) { archive(count, history); }
///
/// An archive takes numbers, enums, strings, pairs, arrays, vectors, lists, sets, maps, Carom's own
/// values, and any type with that member, or with `void transfer(carom::Archive&, T&)` beside it.
/// Any other type is an error that names it.
class Archive {
public:
    /// One that saves.
    Archive() = default;
    /// One that restores.
    explicit Archive(std::string bytes) : bytes_(std::move(bytes)), isRestoring_(true) {}

    bool isRestoring() const { return isRestoring_; }
    template <class... T> void operator()(T&... values) { (transferOne(values), ...); }
    /// Saves the number of the elements that follow, or returns the one that was saved.
    std::size_t count(std::size_t size);

    /// Runs `body` under a name, which errors quote, and which must be the same in the file.
    template <class Body> void section(const std::string& name, Body body) {
        open(name);
        body();
        close();
    }
    /// Saves a fact about the model, or throws if the file has another.
    void requireSame(const std::string& what, const std::string& value,
                     const char* remedy = "Restore it with the program that saved it.");
    /// Throws if what has been restored cannot be right.
    void require(bool isSound) const;
    /// For an object that cannot be saved. The error names the section.
    [[noreturn]] void refuse(const std::string& reason) const;

    const std::string& bytes() const { return bytes_; }
    bool isAtEnd() const { return position_ == bytes_.size(); }

private:
    // Value<T> asks about every T. So these tests take no template for a `transfer`, which might be
    // meant for something else, and fail to compile.
    template <class Owner> static Owner* ownerOf(void (Owner::*)(Archive&));
    template <class Owner> static Owner* ownerOf(void (Owner::*)(Archive&) const);
    template <class Owner> static Owner* containerOf(void (Owner::*)());
    /// A class that adds members to the base that would save it must not lose them unseen.
    template <class T, class Base>
    static constexpr bool AddsNothing = sizeof(T) == sizeof(Base) || std::is_polymorphic_v<Base>;

    template <class T> void transferOne(T& value) {
        if constexpr (requires {
                          requires AddsNothing<
                              T, std::remove_pointer_t<decltype(ownerOf(&T::transfer))>>;
                          value.transfer(*this);
                      })
            value.transfer(*this);
        else if constexpr (requires { transfer({*this}, value); }) transfer(*this, value);
        else if constexpr (std::is_const_v<T>) refuseType(typeid(value));
        else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) transferAs<long long>(value);
        else if constexpr (std::same_as<T, Real> || std::same_as<T, float>) transferAs<Real>(value);
        else if constexpr (std::derived_from<T, std::string> && AddsNothing<T, std::string>)
            transferItem(value);
        else if constexpr (requires {
                               typename T::allocator_type;
                               typename T::value_type;
                               value.begin(), value.size();
                               requires AddsNothing<
                                   T, std::remove_pointer_t<decltype(containerOf(&T::clear))>>;
                           })
            transferContainer(value);
        else if constexpr (requires {
                               requires std::same_as<
                                   T, std::pair<typename T::first_type, typename T::second_type>>;
                           })
            (*this)(value.first, value.second);
        else if constexpr (std::is_array_v<T> ||
                           requires { std::tuple_size<T>::value, value.data(), value.begin(); })
            for (auto& element : value) transferOne(element);
        else refuseType(typeid(T));
    }
    template <class Stored, class T> void transferAs(T& value) {
        auto stored = isRestoring_ ? Stored() : static_cast<Stored>(value);
        transferItem(stored);
        if (isRestoring_) value = static_cast<T>(stored);
    }
    template <class Container> void transferContainer(Container& container) {
        using Element = typename Container::value_type;
        if constexpr (requires { typename Container::mapped_type; }) {
            transferCopies<
                std::pair<typename Container::key_type, typename Container::mapped_type>>(
                container);
        } else if constexpr (std::default_initializable<Element> && std::movable<Element> &&
                             requires {
                                 container.resize(0), static_cast<Element&>(*container.begin());
                             }) {
            container.resize(count(container.size()));
            for (Element& element : container) transferOne(element);
        } else {
            transferCopies<Element>(container);
        }
    }
    /// For containers whose elements cannot be changed in place.
    template <class Element, class Container> void transferCopies(Container& container) {
        if constexpr (std::default_initializable<Element> && std::copyable<Element> &&
                      requires(Element e) { container.insert(container.end(), e); }) {
            std::size_t left = count(container.size());
            if (!isRestoring_) {
                for (Element element : container) transferOne(element);
                return;
            }
            for (container.clear(); left > 0; --left) {
                Element element{};
                transferOne(element);
                container.insert(container.end(), std::move(element));
            }
        } else {
            refuseType(typeid(Container));
        }
    }

    void transferItem(long long& value);
    void transferItem(Real& value);
    void transferItem(std::string& value);
    void transferTag(char tag);
    void transferWord(char tag, unsigned long long& word);
    void transferText(char tag, std::string& text);
    void open(const std::string& name);
    void close();
    std::string place() const;
    [[noreturn]] void refuseType(const std::type_info& type) const;

    std::string bytes_;
    std::size_t position_ = 0;
    bool isRestoring_ = false;
    std::vector<std::string> sections_;
};

} // namespace carom
